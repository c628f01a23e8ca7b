/* Touch calibration, and the clock and its zone, which systemd's timedated changes for us. */
#include <pthread.h>
#include <systemd/sd-bus.h>

#include "base/log.h"
#include "base/wall_clock.h"
#include "console/daemon_link.h"

#define TIMEDATE                                                                                   \
    "org.freedesktop.timedate1", "/org/freedesktop/timedate1", "org.freedesktop.timedate1"
#define STILL_AUTOMATIC "org.freedesktop.timedate1.AutomaticTimeSyncEnabled"
#define MAX_TRIES 80
/* A clock that is this near is left alone. */
#define NEAR_SECONDS 5
#define LATEST_SECONDS INT64_C(4102444800)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sd_bus, sd_bus_flush_close_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sd_bus_message, sd_bus_message_unref)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sd_bus_error, sd_bus_error_free)

/* NULL where there is none, and then every use of it fails. */
static sd_bus *open_bus(void)
{
    sd_bus *bus = NULL;
    sd_bus_open_system(&bus);
    return bus;
}

/* 1, 0, or -1 if timedated is not there. */
static int read_flag(sd_bus *bus, const char *name)
{
    int flag = -1;
    sd_bus_get_property_trivial(bus, TIMEDATE, name, NULL, 'b', &flag);
    return flag;
}

static void fail_change(Call *call, sd_bus *bus, const char *what, const sd_bus_error *error)
{
    if (read_flag(bus, "NTP") < 0)
        call_fail(call, SOUP_STATUS_CONFLICT,
                  "This computer has no time service to set the %s with.", what);
    else
        call_fail(call, SOUP_STATUS_CONFLICT, "The kiosk would not let the console set the %s: %s",
                  what, error->message);
}

static void get_clock(Call *call)
{
    g_autoptr(sd_bus) bus = open_bus();
    g_autoptr(GTimeZone) zone = g_time_zone_new_local();
    g_autoptr(json_object) status = daemon_ask(call, "status");
    json_object *trusted = NULL;
    json_pointer_get(status, "/status/hours/clock_trusted", &trusted);
    const int from_network = read_flag(bus, "NTPSynchronized");
    json_object *answer = json_object_new_object();
    json_add_integer(answer, "now", g_get_real_time() / G_USEC_PER_SEC);
    json_add_text(answer, "zone", g_time_zone_get_identifier(zone));
    json_add_flag(answer, "trusted", json_object_get_boolean(trusted));
    json_add_flag(answer, "from_network", from_network > 0);
    json_add_flag(answer, "can_set", from_network >= 0);
    call_answer(call, answer);
}

/* timedated goes on refusing for the moment that network time takes to stop. */
static bool set_time(sd_bus *bus, int64_t by_usec, sd_bus_error *error)
{
    for (int tries = 1;; tries++) {
        if (sd_bus_call_method(bus, TIMEDATE, "SetTime", error, NULL, "xbb", by_usec, true,
                               false) >= 0)
            return true;
        if (tries == MAX_TRIES || !sd_bus_error_has_name(error, STILL_AUTOMATIC))
            return false;
        sd_bus_error_free(error);
        g_usleep(G_USEC_PER_SEC / 4);
    }
}

/* timedated refuses while network time is switched on, even if that has never found a server. */
static bool move_clock(Call *call, int64_t by_usec)
{
    g_autoptr(sd_bus) bus = open_bus();
    if (read_flag(bus, "NTPSynchronized") > 0) {
        call_fail(call, SOUP_STATUS_CONFLICT,
                  "The kiosk gets its time from the network, and this device disagrees with it. "
                  "Check this device's clock.");
        return false;
    }
    g_auto(sd_bus_error) error = SD_BUS_ERROR_NULL;
    const bool was_automatic = read_flag(bus, "NTP") > 0;
    const bool moved = (!was_automatic || sd_bus_call_method(bus, TIMEDATE, "SetNTP", &error, NULL,
                                                             "bb", false, false) >= 0) &&
                       set_time(bus, by_usec, &error);
    if (was_automatic)
        sd_bus_call_method(bus, TIMEDATE, "SetNTP", NULL, NULL, "bb", true, false);
    if (!moved)
        fail_change(call, bus, "clock", &error);
    return moved;
}

static void set_clock(Call *call)
{
    /* Two at once would each move it by the whole difference. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    int64_t seconds;
    if (!call_integer(call, "now", WALL_CLOCK_EARLIEST_SECONDS, LATEST_SECONDS, &seconds))
        return;
    pthread_mutex_lock(&lock);
    const int64_t by_usec = seconds * G_USEC_PER_SEC - g_get_real_time();
    const bool is_right = ABS(by_usec) / G_USEC_PER_SEC < NEAR_SECONDS || move_clock(call, by_usec);
    pthread_mutex_unlock(&lock);
    if (!is_right)
        return;
    log_write(LOG_INFO, "%s set the clock", call->person.name);
    g_autoptr(json_object) vouched =
        daemon_check(call, daemon_ask(call, "trust-clock"), SOUP_STATUS_CONFLICT);
    if (vouched)
        get_clock(call);
}

static void list_zones(Call *call)
{
    g_autoptr(sd_bus) bus = open_bus();
    g_autoptr(sd_bus_message) reply = NULL;
    json_object *zones = json_object_new_array(), *answer = json_object_new_object();
    if (sd_bus_call_method(bus, TIMEDATE, "ListTimezones", NULL, &reply, "") >= 0 &&
        sd_bus_message_enter_container(reply, 'a', "s") >= 0) {
        for (const char *zone; sd_bus_message_read_basic(reply, 's', &zone) > 0;)
            json_object_array_add(zones, json_object_new_string(zone));
    }
    json_object_object_add(answer, "zones", zones);
    call_answer(call, answer);
}

static void set_zone(Call *call)
{
    const char *zone = call_text(call, "zone");
    if (!*zone) {
        call_fail(call, SOUP_STATUS_BAD_REQUEST, "Name a zone, such as Europe/Paris.");
        return;
    }
    g_autoptr(sd_bus) bus = open_bus();
    g_auto(sd_bus_error) error = SD_BUS_ERROR_NULL;
    if (sd_bus_call_method(bus, TIMEDATE, "SetTimezone", &error, NULL, "sb", zone, false) >= 0)
        get_clock(call);
    else
        fail_change(call, bus, "time zone", &error);
}

static void calibrate(Call *call)
{
    daemon_relay(call, "calibrate");
}

static const Route routes[] = {
    {"POST", "/api/calibrate", ROLE_MANAGER, FORM_BYTES, calibrate, .waits = true},
    {"GET", "/api/clock", ROLE_MANAGER, 0, get_clock, .waits = true},
    {"PUT", "/api/clock", ROLE_MANAGER, FORM_BYTES, set_clock, .waits = true},
    {"GET", "/api/clock/zones", ROLE_MANAGER, 0, list_zones, .waits = true},
    {"PUT", "/api/clock/zone", ROLE_MANAGER, FORM_BYTES, set_zone, .waits = true},
    {0},
};

const RouteGroup settings_routes = {.routes = routes};
