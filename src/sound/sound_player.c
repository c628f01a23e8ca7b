#include "sound/sound_player.h"

#include "base/json_text.h"
#include "sound/speaker.h"

struct SoundPlayer {
    bool muted;
    float gain;
    char *connector; /* that the picture is on; NULL until there is one */
    SoundBank *bank;
    Soundtracks soundtracks; /* those that the speaker holds */
    bool has_video_sound;    /* this show has played some */
    Speaker *speaker;        /* NULL until a show has sounds */
};

SoundPlayer *sound_player_new(void)
{
    SoundPlayer *player = g_new(SoundPlayer, 1);
    *player = (SoundPlayer){.gain = 1};
    return player;
}

void sound_player_free(SoundPlayer *player)
{
    if (!player)
        return;
    speaker_free(player->speaker);
    sound_bank_unref(player->bank);
    g_free(player->connector);
    g_free(player);
}

static bool has_sounds(const SoundPlayer *player)
{
    return player->bank && (player->bank->count > 0 || player->has_video_sound);
}

static void switch_device(SoundPlayer *player)
{
    const bool on = has_sounds(player) && !player->muted;
    if (!player->speaker && has_sounds(player)) {
        player->speaker = speaker_new();
        speaker_note_screen(player->speaker, player->connector ?: "");
    }
    if (player->speaker)
        speaker_set_device(player->speaker, on ? player->bank->device : NULL,
                           player->bank->volume * player->gain);
}

void sound_player_set_bank(SoundPlayer *player, SoundBank *bank)
{
    sound_bank_ref(bank);
    sound_bank_unref(player->bank);
    player->bank = bank;
    player->has_video_sound = player->soundtracks.tracks[0];
    switch_device(player);
}

void sound_player_set_muted(SoundPlayer *player, bool muted)
{
    player->muted = muted;
    switch_device(player);
}

void sound_player_set_volume(SoundPlayer *player, float share)
{
    /* The ear hears equal steps of this as about equal. */
    player->gain = share * share;
    switch_device(player);
}

void sound_player_note_screen(SoundPlayer *player, const char *connector)
{
    g_free(player->connector);
    player->connector = g_strdup(connector);
    if (player->speaker)
        speaker_note_screen(player->speaker, connector);
}

void sound_player_play(SoundPlayer *player, int sound)
{
    if (player->speaker)
        speaker_play(player->speaker, player->bank->sounds[sound]);
}

void sound_player_set_music(SoundPlayer *player, int sound)
{
    if (player->speaker)
        speaker_set_music(player->speaker, sound >= 0 ? player->bank->sounds[sound] : NULL);
}

void sound_player_set_soundtracks(SoundPlayer *player, const Soundtracks *tracks)
{
    if (memcmp(tracks, &player->soundtracks, sizeof *tracks) == 0)
        return;
    player->soundtracks = *tracks;
    player->has_video_sound = true;
    switch_device(player);
    speaker_set_soundtracks(player->speaker, tracks);
}

json_object *sound_player_describe(SoundPlayer *player)
{
    json_object *status = json_object_new_object();
    if (!has_sounds(player)) {
        json_add_text(status, "state", "unused");
        return status;
    }
    g_autofree char *trouble = speaker_trouble(player->speaker);
    for (int i = 0; !trouble && i < player->bank->count; i++)
        trouble = sound_fault(player->bank->sounds[i]);
    const char *state = player->muted ? "muted" : trouble ? "failing" : "ok";
    json_add_text(status, "state", state);
    g_autofree char *open_device = speaker_open_device(player->speaker);
    json_add_text(status, "device", open_device ?: player->bank->device);
    if (trouble)
        json_add_text(status, "error", trouble);
    return status;
}
