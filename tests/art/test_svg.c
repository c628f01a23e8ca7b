/* What librsvg does not draw as a browser would: made right, or named. */
#include "art/svg/geometry.h"
#include "drawn.h"

#define FILE_SPRITE "file = `art/a.svg`;"
#define RED_SQUARE "<rect x='20' y='20' width='40' height='40' fill='red'/>"
#define SQUARE(attributes) "<rect x='20' y='20' width='40' height='40' " attributes "/>"
#define TEXT(attributes, words)                                                                    \
    "<text font-family='DejaVu Sans' font-size='40' " attributes ">" words "</text>"

static void write_svg(const char *body)
{
    g_autofree char *svg = g_strdup_printf(
        "<svg xmlns='http://www.w3.org/2000/svg' xmlns:xlink='http://www.w3.org/1999/xlink' "
        "viewBox='0 0 200 100'>%s</svg>",
        body);
    scratch_write("show/art/a.svg", svg);
}

static const Picture *draw(const char *body)
{
    write_svg(body);
    return drawn(FILE_SPRITE);
}

static const char *check(const char *body)
{
    write_svg(body);
    return complaint(FILE_SPRITE);
}

TEST(each_way_to_write_a_red_square_draws_one)
{
    static const char *const ways[] = {
        "<style>:root{--a:red} /* } */ .b{fill:var(--a)}</style>" SQUARE("class='c b'"),
        "<style>g>rect{fill:var(--none, var(--a))} #i{--a:red} g{--a:blue}</style><g "
        "id='i'>" SQUARE("") "</g>",
        "<style>rect{fill:var(--a,blue)} .b{fill:red}</style>" SQUARE("class='b'"),
        "<style>rect{fill:var(--a,red)!important}</style>" SQUARE("style='fill:blue'"),
        "<g style='--a:red'>" SQUARE("fill='var(--a)'") "</g>",
        "<defs>" SQUARE("id='s' fill='var(--a,blue)'") "</defs><use href='#s' style='--a:red'/>",
        SQUARE("style='fill:light-dark(rgb(255, 0, 0), blue)'"),
        "<style>@media screen{rect{fill:red}} @media print{rect{fill:blue}}</style>" SQUARE(""),
        "<rect style='x:20px;y:20px;width:40px;height:40px' fill='red'/>",
        SQUARE("fill='red' transform='rotate(90)' transform-origin='40 40'"),
        SQUARE("fill='red' "
               "style='transform:rotate(.5turn);transform-box:fill-box;transform-origin:center'"),
        "<rect width='20' height='40' fill='red' style='transform:translate(10%,20px) scaleX(2)'/>",
        "<path d='M2 4h4' transform='scale(10)' stroke='red' stroke-width='40' "
        "vector-effect='non-scaling-stroke'/>",
        "<switch><foreignObject><p>Label</p></foreignObject>" RED_SQUARE "</switch>"
        "<switch><g requiredFeatures='http://www.w3.org/TR/SVG11/feature#Extensibility'/>"
        "<text y='90'>Text is not SVG</text></switch>",
    };
    const Picture *plain = draw(RED_SQUARE);
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
        if (!drawn_alike(draw(ways[i]), plain))
            fail_msg("%s", ways[i]);
    }
}

static const Picture *draw_link(const char *link)
{
    g_autofree char *body =
        g_strdup_printf("<image x='20' y='20' width='40' xlink:href='%s'/>", link);
    assert_string_equal(check(body), "");
    return draw(body);
}

TEST(pictures_are_drawn_whatever_they_are_called)
{
    g_autoptr(GBytes) png = bytes_of_file(art_save("show/photos/Café 1.PNG", LIST("r")));
    g_autoptr(GBytes) heic = bytes_of_file(source_path("tests/fuzz/seeds/picture/halves.heic"));
    g_autofree char *encoded = g_base64_encode(g_bytes_get_data(png, NULL), g_bytes_get_size(png));
    for (const char *const *type = LIST("img/png", "image/jpg", "application/octet-stream", "");
         *type; type++) {
        g_autofree char *link = g_strdup_printf("data:%s;base64,&#10;%s", *type, encoded);
        assert_color(draw_link(link), 40, 40, 0xff0000, 0);
    }
    assert_color(draw_link("../photos/Cafe%CC%81%201.png"), 40, 40, 0xff0000, 0);
    scratch_save("show/art/phone.heic", heic);
    assert_color(draw_link("file:///C:/Users/me/phone.heic"), 25, 40, 0xc82828, 6);
    scratch_write("show/logo.svg", "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 1 1'>"
                                   "<path d='M0 0h1v1H0' fill='var(--a,red)'/></svg>");
    assert_color(draw_link("../logo.svg"), 40, 40, 0xff0000, 0);
}

/* Illustrator's entities are kept, and still may not multiply without end. */
TEST(entities_survive_the_rewriting)
{
    scratch_write(
        "show/art/a.svg",
        "<!DOCTYPE svg [<!ENTITY ns 'http://www.w3.org/2000/svg'><!ENTITY st 'fill:var(--a,red)'>]>"
        "<svg xmlns='&ns;' viewBox='0 0 200 100'>" SQUARE("style='&st;'") "</svg>");
    assert_color(drawn(FILE_SPRITE), 40, 40, 0xff0000, 0);
    assert_color(
        drawn("svg = `<svg viewBox='0 0 200 100'>" SQUARE("fill='var(--a,red)'") "</svg>`;"), 40,
        40, 0xff0000, 0);
    g_autoptr(GString) svg = g_string_new("<!DOCTYPE svg [<!ENTITY e0 'aaaaaaaaaa'>");
    for (int i = 0; i < 30; i++)
        g_string_append_printf(svg, "<!ENTITY e%d '&e%d;&e%d;'>", i + 1, i, i);
    g_string_append(svg, "]><svg viewBox='0 0 9 9' fill='var(--a)'><text>&e30;</text></svg>");
    scratch_write("show/art/a.svg", svg->str);
    assert_contains(complaint(FILE_SPRITE), "cannot read this SVG");
}

TEST(nothing_outside_the_show_is_drawn)
{
    art_save("private.png", LIST("r"));
    const char *body = "<image width='40' height='40' href='../../private.png'/>";
    assert_contains(check(body), "\"../../private.png\", which is not in the show's folder");
    assert_true(rect_is_empty(drawn_bounds(draw(body))));
}

TEST(text_stands_on_the_baseline_that_it_names)
{
    /* DejaVu Sans rises 0.928 em and falls 0.236; its x is 0.547 high. */
    static const struct {
        const char *name;
        int drop;
    } baselines[] = {{"central", 14}, {"middle", 11}, {"hanging", 30}, {"text-after-edge", -9}};
    const Rect plain = drawn_bounds(draw(TEXT("x='100' y='50' text-anchor='middle'", "HH")));
    for (size_t i = 0; i < G_N_ELEMENTS(baselines); i++) {
        g_autofree char *body =
            g_strdup_printf("<style>text{dominant-baseline:%s;fill:red}</style>" TEXT(
                                "x='100' y='50' text-anchor='middle'", "\n H<tspan>H</tspan> "),
                            baselines[i].name);
        const Picture *picture = draw(body);
        const Rect ink = drawn_bounds(picture);
        assert_in_range(ink.y, plain.y + baselines[i].drop - 1, plain.y + baselines[i].drop + 1);
        assert_in_range(ink.x, plain.x - 1, plain.x + 1);
        assert_color(picture, ink.x + 2, ink.y + 5, 0xff0000, 0);
    }
}

TEST(letters_go_where_they_are_put)
{
    assert_in_range(drawn_bounds(draw(TEXT("x='10 150' y='50'", "II"))).width, 143, 146);
    assert_in_range(drawn_bounds(draw(TEXT("x='10' y='50' textLength='150'", "III"))).width, 141,
                    144);
    const Rect down = drawn_bounds(draw("<defs><path id='p' d='M50 0v100'/></defs>" TEXT(
        "text-anchor='middle'", "<textPath href='#p' startOffset='50%'>HH</textPath>")));
    assert_in_range(down.x, 49, 50);
    assert_in_range(down.width, 29, 31);
    assert_in_range(down.y * 2 + down.height, 98, 102);
    const Picture *clipped = draw("<clipPath id='c'>" TEXT(
        "x='10 50' y='50'", "II") "</clipPath>"
                                  "<rect width='200' height='100' clip-path='url(#c)'/>");
    assert_in_range(drawn_bounds(clipped).width, 43, 46);
    const uint32_t heart = *picture_at(draw(TEXT("x='75' y='65'", "💚")), 100, 50);
    assert_true((heart >> 8 & 0xff) > (heart >> 16 & 0xff));
}

TEST(a_path_is_as_long_as_geometry_says)
{
    static const struct {
        const char *data;
        double length;
    } paths[] = {
        {"m1 1 3 4H10v-5z", 5 + 6 + 5 + 9.0554},
        {"M0 0a10 10 0 0110 10", 5 * G_PI},
        {"M0 0A10 10 0 1 0 10 10", 15 * G_PI},
        {"M0 0a1 1 0 0 0 20 0", 10 * G_PI},
        {"M0 0C1 0 2 0 3 0s2 0 3 0Q7 0 8 0t2 0M50 50l1e1,0 oops", 20},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autoptr(GArray) corners =
            svg_path_flatten(paths[i].data, &(cairo_matrix_t){.xx = 1, .yy = 1});
        assert_float_equal((float)svg_path_length(corners), (float)paths[i].length, 0.01F);
    }
}

TEST(what_cannot_be_drawn_is_named_and_the_rest_still_plays)
{
    static const char *const flaws[][2] = {
        {"<foreignObject><p>Shop</p></foreignObject>", "foreignObject"},
        {"<switch><foreignObject><p>Gift shop</p></foreignObject><text>Gift...</text></switch>",
         "foreignObject"},
        {"<flowRoot><flowPara>Shop</flowPara></flowRoot>", "flowRoot"},
        {"<g><animateTransform/></g>", "animated (<animateTransform>)"},
        {"<style>g{animation:spin 1s}</style><g/>", "CSS animation"},
        {"<meshgradient/>", "meshgradient"},
        {"<g fill='oklch(60% 0.2 20)'/>", "the colour oklch("},
        {"<g style='clip-path:circle(40%)'/>", "clip-path: circle"},
        {"<rect width='calc(1px + 2px)'/>", "calc()"},
        {"<text font-family='Absent Grotesk'>a</text>", "the font \"Absent Grotesk\" is missing"},
        {"<image href='https://example.com/a.png'/>", "not in the show's folder"},
        {"<image href='data:image/png;base64,AAAA'/>", "an embedded picture is damaged"},
        {"<image href='a.svg' width='1' height='1'/>", "inside themselves"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(flaws); i++) {
        g_autofree char *body = g_strconcat(flaws[i][0], RED_SQUARE, NULL);
        const char *message = check(body);
        assert_contains(message, "show.conf:2: ");
        assert_contains(message, flaws[i][1]);
        assert_contains(message, "export");
        assert_color(draw(body), 40, 40, 0xff0000, 0);
    }
    assert_string_equal(check("<g display='none'><foreignObject>a</foreignObject></g><flowRoot/>"
                              "<g fill='red' style='fill:red;fill:color(display-p3 1 0 0)'/>"
                              "<text font-family='Absent, serif'>a</text>"),
                        "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_way_to_write_a_red_square_draws_one),
        cmocka_unit_test(pictures_are_drawn_whatever_they_are_called),
        cmocka_unit_test(entities_survive_the_rewriting),
        cmocka_unit_test(nothing_outside_the_show_is_drawn),
        cmocka_unit_test(text_stands_on_the_baseline_that_it_names),
        cmocka_unit_test(letters_go_where_they_are_put),
        cmocka_unit_test(a_path_is_as_long_as_geometry_says),
        cmocka_unit_test(what_cannot_be_drawn_is_named_and_the_rest_still_plays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
