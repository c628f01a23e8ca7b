#include "art/svg/geometry.h"

#include <complex.h>
#include <string.h>

#include "art/svg/css.h"

#define LINES_PER_CURVE 128
#define MAX_CORNERS (1 << 20)

/* Angles are given in degrees. */
static double read_argument(const char *text, double whole)
{
    const double number = svg_length(text, 12, whole);
    return strstr(text, "turn")  ? number * 360
           : strstr(text, "rad") ? number / RADIANS_PER_DEGREE
                                 : number;
}

static cairo_matrix_t one_transform(const char *name, const char *arguments, const double whole[2])
{
    g_auto(GStrv) words = css_split(arguments, SVG_BLANKS ",");
    const bool scales = g_str_has_prefix(name, "scale");
    const int axis = g_str_has_suffix(name, "Y"), count = (int)MIN(g_strv_length(words), 6);
    double n[7] = {scales, scales};
    for (int i = 0; i < count; i++)
        n[i + axis] = read_argument(words[i], scales ? 1 : whole[(i + axis) % 2]);
    cairo_matrix_t matrix = {1, 0, 0, 1, 0, 0};
    if (g_str_equal(name, "matrix")) {
        matrix = (cairo_matrix_t){n[0], n[1], n[2], n[3], n[4], n[5]};
    } else if (g_str_has_prefix(name, "translate") && !g_str_has_suffix(name, "Z")) {
        cairo_matrix_translate(&matrix, n[0], n[1]);
    } else if (scales) {
        cairo_matrix_scale(&matrix, n[0], g_str_equal(name, "scale") ? n[count > 1] : n[1]);
    } else if (g_str_equal(name, "rotate") || g_str_equal(name, "rotateZ")) {
        cairo_matrix_translate(&matrix, n[1], n[2]);
        cairo_matrix_rotate(&matrix, n[0] * RADIANS_PER_DEGREE);
        cairo_matrix_translate(&matrix, -n[1], -n[2]);
    } else if (g_str_has_prefix(name, "rotate")) { /* seen from the front */
        *(axis ? &matrix.xx : &matrix.yy) = cos(n[axis] * RADIANS_PER_DEGREE);
    } else if (g_str_has_prefix(name, "skew")) {
        matrix.xy = tan(n[0] * RADIANS_PER_DEGREE);
        matrix.yx = tan(n[1] * RADIANS_PER_DEGREE);
    }
    return matrix;
}

cairo_matrix_t svg_transform_parse(const char *text, const double whole[2])
{
    cairo_matrix_t all = {1, 0, 0, 1, 0, 0};
    for (const char *open; text && (open = strchr(text, '(')); text = strchr(open, ')')) {
        text += strspn(text, SVG_BLANKS ",)");
        g_autofree char *name = g_strchomp(g_strndup(text, open - text));
        g_autofree char *arguments = g_strndup(open + 1, strcspn(open + 1, ")"));
        const cairo_matrix_t next = one_transform(name, arguments, whole);
        cairo_matrix_multiply(&all, &next, &all);
    }
    return all;
}

char *svg_transform_spell(const cairo_matrix_t *matrix)
{
    g_autoptr(GString) numbers = g_string_new(NULL);
    SVG_APPEND(numbers, matrix->xx, matrix->yx, matrix->xy, matrix->yy, matrix->x0, matrix->y0);
    return g_strconcat("matrix(", g_strdelimit(numbers->str + 1, " ", ','), ")", NULL);
}

typedef double complex Place;

typedef struct {
    GArray *corners;
    const cairo_matrix_t *transform;
    Place at, start, control; /* the last control point, for S and T */
    char previous;
} Pen;

static void go_to(Pen *pen, Place place, bool drawn)
{
    SvgCorner corner = {creal(place), cimag(place), 0};
    cairo_matrix_transform_point(pen->transform, &corner.x, &corner.y);
    if (pen->corners->len > 0) {
        const SvgCorner last = g_array_index(pen->corners, SvgCorner, pen->corners->len - 1);
        corner.distance = last.distance + (drawn ? hypot(corner.x - last.x, corner.y - last.y) : 0);
    }
    g_array_append_val(pen->corners, corner);
    pen->at = place;
}

static void cubic_to(Pen *pen, Place first, Place second, Place end)
{
    const Place from = pen->at;
    for (int i = 1; i <= LINES_PER_CURVE; i++) {
        const double t = (double)i / LINES_PER_CURVE, u = 1 - t;
        go_to(pen, u * u * (u * from + 3 * t * first) + t * t * (3 * u * second + t * end), true);
    }
    pen->control = second;
}

static void quadratic_to(Pen *pen, Place control, Place end)
{
    cubic_to(pen, (pen->at + 2 * control) / 3, (end + 2 * control) / 3, end);
    pen->control = control;
}

/* Worked out where the ellipse is a unit circle and the ends are `half` either side of 0. */
static void arc_to(Pen *pen, const double *n, Place end)
{
    const Place turn = cexp(I * n[2] * RADIANS_PER_DEGREE), middle = (pen->at + end) / 2;
    const Place chord = (pen->at - middle) / turn;
    if (n[0] == 0 || n[1] == 0 || chord == 0) {
        go_to(pen, end, true);
        return;
    }
    Place half = creal(chord) / fabs(n[0]) + I * cimag(chord) / fabs(n[1]);
    const double growth = fmax(1, cabs(half));
    half /= growth;
    const double reach = sqrt(fmax(0, 1 / (cabs(half) * cabs(half)) - 1));
    const Place centre = (n[3] == n[4] ? I : -I) * reach * half;
    double sweep = carg((-half - centre) / (half - centre));
    if ((sweep > 0) != (n[4] > 0))
        sweep += n[4] > 0 ? 2 * G_PI : -2 * G_PI;
    for (int i = 1; i <= LINES_PER_CURVE; i++) {
        const Place unit = centre + (half - centre) * cexp(I * sweep * i / LINES_PER_CURVE);
        go_to(pen,
              middle + turn * growth * (creal(unit) * fabs(n[0]) + I * cimag(unit) * fabs(n[1])),
              true);
    }
}

static void obey(Pen *pen, char letter, const double *n)
{
    const char command = g_ascii_toupper(letter);
    const Place base = letter == command ? 0 : pen->at;
    const Place a = base + n[0] + I * n[1], b = base + n[2] + I * n[3];
    const bool smooth = strchr(command == 'S' ? "CS" : "QT", pen->previous);
    const Place mirrored = smooth ? 2 * pen->at - pen->control : pen->at;
    switch (command) {
    case 'M':
        go_to(pen, pen->start = a, false);
        break;
    case 'L':
        go_to(pen, a, true);
        break;
    case 'H':
        go_to(pen, creal(a) + I * cimag(pen->at), true);
        break;
    case 'V':
        go_to(pen, creal(pen->at) + I * (cimag(base) + n[0]), true);
        break;
    case 'C':
        cubic_to(pen, a, b, base + n[4] + I * n[5]);
        break;
    case 'S':
        cubic_to(pen, mirrored, a, b);
        break;
    case 'Q':
        quadratic_to(pen, a, b);
        break;
    case 'T':
        quadratic_to(pen, mirrored, a);
        break;
    case 'A':
        arc_to(pen, n, base + n[5] + I * n[6]);
        break;
    default:
        go_to(pen, pen->start, true);
    }
    pen->previous = command;
}

static bool read_arguments(const char **data, char command, double *numbers)
{
    static const char commands[] = "MLHVCSQTAZ", counts[] = {2, 2, 1, 1, 6, 4, 4, 2, 7, 0};
    const char *known = command ? strchr(commands, command) : NULL;
    for (int i = 0; known && i < counts[known - commands]; i++) {
        *data += strspn(*data, SVG_BLANKS ",");
        /* An arc's flags need nothing between them. */
        if (command == 'A' && (i == 3 || i == 4) && **data)
            numbers[i] = *(*data)++ == '1';
        else if (!svg_read_number(data, &numbers[i]))
            return false;
    }
    return known;
}

GArray *svg_path_flatten(const char *data, const cairo_matrix_t *transform)
{
    Pen pen = {.corners = g_array_new(false, false, sizeof(SvgCorner)), transform, .previous = 'M'};
    char letter = '\0';
    while (*(data += strspn(data, SVG_BLANKS ",")) && pen.corners->len < MAX_CORNERS) {
        double numbers[7] = {0};
        if (g_ascii_isalpha(*data))
            letter = *data++;
        else if (pen.previous == 'M' && letter)
            letter = letter == 'm' ? 'l' : 'L';
        else if (pen.previous == 'Z')
            break;
        if (!read_arguments(&data, g_ascii_toupper(letter), numbers))
            break;
        obey(&pen, letter, numbers);
    }
    return pen.corners;
}

double svg_path_length(const GArray *corners)
{
    return corners->len ? g_array_index(corners, SvgCorner, corners->len - 1).distance : 0;
}

bool svg_path_place(const GArray *corners, double distance, cairo_matrix_t *axes)
{
    if (!(distance >= 0 && distance < svg_path_length(corners)))
        return false;
    const SvgCorner *low = &g_array_index(corners, SvgCorner, 0), *high = low + corners->len - 1;
    while (high - low > 1) {
        const SvgCorner *middle = low + (high - low) / 2;
        *(middle->distance <= distance ? &low : &high) = middle;
    }
    const double length = high->distance - low->distance, past = distance - low->distance;
    const double dx = (high->x - low->x) / length, dy = (high->y - low->y) / length;
    *axes = (cairo_matrix_t){dx, dy, -dy, dx, low->x + dx * past, low->y + dy * past};
    return true;
}
