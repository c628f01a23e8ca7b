/* Prizes and sound through the real player and the real command. */
#include <glib/gstdio.h>
#include <poll.h>
#include <string.h>

#include "../sound/tone.h"
#include "base/clock.h"
#include "player/player.h"
#include "shop.h"

#define TENTH (SOUND_RATE_HZ / 10)

static const char promotion[] =
    "stage = { size = (400, 300); };\n"
    "scenes = {\n"
    "  play = { on_tap = \"draw lucky\"; };\n"
    "  won = { background = \"white\";\n"
    "          layers = ({ sprite = { qr = \"{prize_code}\"; size = (200, 200); }; }); };\n"
    "  lost = { background = \"black\"; };\n"
    "};\n"
    "prizes = { lucky = ({ name = \"coffee\"; label = \"咖啡\"; stock = 2; scene = \"won\"; },\n"
    "                    { name = \"nothing\"; weight = 0; scene = \"lost\"; }); };\n";

static Outcome play_once(const char *folder)
{
    const Outcome played = RUN_DIORAMA("render", scratch_write("promotion.conf", promotion),
                                       "--tap", "0.1,5,5", "--at", "1", "--seed", "1", "--state",
                                       folder, "--events", "-", "-o", scratch_path("frame.png"));
    assert_int_equal(played.status, 0);
    return played;
}

static void the_code_on_the_screen_redeems_once(void **state G_GNUC_UNUSED)
{
    g_autofree char *scanner = g_find_program_in_path("zbarimg");
    if (!scanner)
        skip();
    const char *folder = shop_folder();
    const Outcome played = play_once(folder);
    const Outcome scanned = run_program(
        (const char *[]){scanner, "-q", "--raw", "--nodbus", scratch_path("frame.png"), NULL});
    assert_int_equal(scanned.status, 0);
    g_autofree char *code = g_strchomp(g_strdup(scanned.out));
    assert_contains(played.out, code);

    assert_contains(RUN_DIORAMA("prizes", "redeem", code, "--state", folder).out, "咖啡");
    const Outcome again = RUN_DIORAMA("prizes", "redeem", code, "--state", folder);
    assert_int_equal(again.status, 1);
    assert_contains(again.err, "already used on");
}

static void the_same_seed_again_spends_real_stock_under_new_codes(void **state G_GNUC_UNUSED)
{
    const char *folder = shop_folder();
    const Outcome first = play_once(folder), second = play_once(folder);
    assert_contains(first.out, "coffee");
    assert_contains(second.out, "coffee");
    assert_string_not_equal(first.out, second.out);
    assert_null(strstr(play_once(folder).out, "coffee"));
    assert_int_equal(shop_sql(folder, "SELECT sum(shown) FROM wins"), 3);
}

static void a_damaged_store_does_not_stop_the_show(void **state G_GNUC_UNUSED)
{
    scratch_write("damaged/" STORE_FILE_NAME, "This was a store.");
    const Outcome played = play_once(scratch_path("damaged"));
    assert_contains(played.out, "lost");
    assert_contains(played.err, "is damaged");
}

static BakedShow *produce(const char *text, Problems *problems)
{
    g_autoptr(Show) show = show_load_text(scratch_path("live.conf"), text, problems);
    problems_print(problems);
    assert_non_null(show);
    return baked_show_new(show, (Panel){.size = {80, 60}}, problems);
}

static Player *go_live(const char *text, PlayerOptions options)
{
    g_autoptr(Problems) problems = problems_new();
    BakedShow *baked = produce(text, problems);
    assert_non_null(baked);
    Player *player = player_new(baked, &options, 0, NULL);
    player_skim(player, 0);
    return player;
}

static void assert_status(const Player *player, const char *part, const char *words)
{
    json_object *status = player_status(player);
    assert_contains(json_object_to_json_string(json_object_object_get(status, part)), words);
    json_object_put(status);
}

/* The show is still, so only the descriptor says when to look again. */
static void a_sleeping_player_is_woken_for_its_prize(void **state G_GNUC_UNUSED)
{
    const char *folder = shop_folder();
    g_autoptr(StoreClient) store = store_client_new(&(StoreClientOptions){.state_dir = folder});
    g_autoptr(Player) player = go_live(promotion, (PlayerOptions){.store = store});
    static uint32_t pixels[60][80];
    const Surface surface = {pixels, {80, 60}, sizeof pixels[0], PIXEL_FORMAT_XRGB8888, 0};
    int64_t now_usec = USEC_PER_SEC / 10;
    assert_true(player_send(player, "draw lucky", 0, NULL));
    player_prepare(player, now_usec);
    while (!g_str_equal(player_scene(player)->name, "won") ||
           !shop_sql(folder, "SELECT shown FROM wins")) {
        const bool due = player_next_frame_usec(player) < now_usec + USEC_PER_SEC;
        assert_true(due ||
                    poll(&(struct pollfd){store_client_fd(store), POLLIN, 0}, 1, 60000) == 1);
        player_prepare(player, now_usec += USEC_PER_SEC / 10);
        player_draw(player, &surface, NULL);
        player_presented(player, now_usec, false);
    }
    assert_status(player, "store", "ok");
}

static char *sounding_show(const char *device)
{
    return g_strdup_printf(
        "sound = { device = \"%s\"; volume = 0.5; };\n"
        "sounds = { tune = \"%s\"; pop = \"%s\"; };\n"
        "scenes = { quiet = { on_tap = \"play pop\"; }; loud = { music = \"tune\"; }; };\n",
        device, tone_write((Tone){TONE_OGG, 44100, 1, 0.5, 400, 0.6, 0}),
        tone_write((Tone){TONE_MP3, 44100, 1, 0.3, 1000, 0.8, 0}));
}

static void a_tap_is_heard_after_one_frame(void **state G_GNUC_UNUSED)
{
    const char *path = scratch_path("tap.raw");
    g_autofree char *text = sounding_show(tone_file_device(path));
    g_autoptr(SoundPlayer) sound = sound_player_new();
    g_autoptr(Player) player = go_live(text, (PlayerOptions){.sound = sound});
    player_tap(player, (Point){5, 5}, 1000);
    player_prepare(player, USEC_PER_SEC / 60);
    g_autofree SoundFrame *heard = tone_listen(path, 2 * TENTH);
    assert_near(tone_level(heard + TENTH, TENTH, false, 1000), 0.4, 0.03);
    assert_status(player, "sound", "ok");
}

static void music_follows_the_scene_once_the_shop_is_open(void **state G_GNUC_UNUSED)
{
    const char *path = scratch_path("music.raw");
    g_autofree char *text = sounding_show(tone_file_device(path));
    g_autoptr(SoundPlayer) sound = sound_player_new();
    g_autoptr(Player) player = go_live(text, (PlayerOptions){.sound = sound});
    sound_player_set_muted(sound, true);
    assert_true(player_send(player, "scene loud", 0, NULL));
    player_prepare(player, USEC_PER_SEC / 60);
    assert_status(player, "sound", "muted");
    g_usleep(50000);
    GStatBuf status;
    assert_true(g_stat(path, &status) < 0 || status.st_size == 0);

    sound_player_set_muted(sound, false);
    g_autofree SoundFrame *heard = tone_listen(path, 2 * TENTH);
    assert_near(tone_level(heard + TENTH, TENTH, false, 400), 0.3, 0.03);
}

static void bad_sounds_are_found_at_load(void **state G_GNUC_UNUSED)
{
    scratch_write("pop.wav", "Not a sound.");
    g_autoptr(Problems) problems = problems_new();
    g_autoptr(BakedShow) baked = produce("sounds = { pop = \"pop.wav\"; };\n"
                                         "scenes = { only = { on_tap = \"play pop\"; }; };\n",
                                         problems);
    assert_false(baked_show_prove(baked, problems));
    assert_int_equal(problems->len, 1);
    assert_contains(problems->pdata[0], "live.conf:1: ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_code_on_the_screen_redeems_once),
        cmocka_unit_test(the_same_seed_again_spends_real_stock_under_new_codes),
        cmocka_unit_test(a_damaged_store_does_not_stop_the_show),
        cmocka_unit_test(a_sleeping_player_is_woken_for_its_prize),
        cmocka_unit_test(a_tap_is_heard_after_one_frame),
        cmocka_unit_test(music_follows_the_scene_once_the_shop_is_open),
        cmocka_unit_test(bad_sounds_are_found_at_load),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
