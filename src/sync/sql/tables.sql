-- Format 1 of a group's database. Times are seconds since 1970, and days count from then too.

-- One row.
CREATE TABLE settings (
    -- Changes whenever data is found to have been lost, which makes every kiosk send all again.
    epoch uuid NOT NULL DEFAULT gen_random_uuid(),
    earlier_epochs uuid[] NOT NULL DEFAULT '{}',
    -- Hides whose slot a code is in: see store/code.h.
    secret text NOT NULL DEFAULT gen_random_uuid(),
    -- A dump keeps this number, but restores the table under another.
    home bigint NOT NULL
);

-- Orders what kiosks are told of each other.
CREATE SEQUENCE changes;

CREATE TABLE kiosks (
    slot int PRIMARY KEY CHECK (slot < 8000),
    id text NOT NULL UNIQUE,
    name text NOT NULL,
    -- Both only rise, so that a request which was given up for lost cannot arrive late.
    session bigint NOT NULL DEFAULT 0,
    request bigint NOT NULL DEFAULT 0,
    utc_offset int,
    heard_at timestamptz,
    awaited boolean NOT NULL DEFAULT false, -- it has yet to send all again
    retired boolean NOT NULL DEFAULT false, -- replaced or forgotten, unless it is heard again
    changed bigint NOT NULL DEFAULT nextval('changes')
) WITH (fillfactor = 50);
CREATE INDEX ON kiosks (name);
CREATE INDEX ON kiosks (changed);
CREATE INDEX ON kiosks (slot) WHERE awaited AND NOT retired;

-- Every entry that each kiosk's shows have had.
CREATE TABLE offers (
    kiosk int NOT NULL,
    pool text NOT NULL,
    key text NOT NULL,
    offered boolean NOT NULL,
    shared boolean NOT NULL,
    stock bigint,
    per_day bigint
);
CREATE INDEX ON offers (kiosk);

-- A row for each name. The names of a renamed prize have one family.
CREATE TABLE prizes (
    key text PRIMARY KEY,
    family text NOT NULL,
    pool text NOT NULL,
    name text NOT NULL,
    label text NOT NULL,
    offered boolean NOT NULL DEFAULT false,
    shared boolean NOT NULL DEFAULT false,
    stock bigint,
    per_day bigint,
    won bigint NOT NULL DEFAULT 0,
    redeemed bigint NOT NULL DEFAULT 0,
    restocked bigint NOT NULL DEFAULT 0
) WITH (fillfactor = 20);
CREATE INDEX ON prizes (family);

CREATE TABLE wins (
    code text COLLATE "C",
    -- Two kiosks may by chance have given one code before they joined. Both wins count.
    won_at bigint,
    kiosk int NOT NULL,
    key text NOT NULL,
    pool text NOT NULL,
    name text NOT NULL,
    label text NOT NULL,
    limited boolean NOT NULL,
    day int NOT NULL, -- whose limit it came from
    clock_day int NOT NULL,
    hour int NOT NULL,
    once text COLLATE "C",
    claimed boolean NOT NULL DEFAULT false, -- granted, but its kiosk has yet to say that it has it
    shown boolean NOT NULL DEFAULT false,
    returned boolean NOT NULL DEFAULT false,
    redeemed_at bigint,
    code_slot int NOT NULL,
    changed bigint, -- only if another kiosk or till has a part in it
    PRIMARY KEY (code, won_at)
) WITH (fillfactor = 90);
CREATE INDEX ON wins (won_at);
CREATE INDEX ON wins (once) WHERE once NOTNULL;
CREATE INDEX ON wins (changed) WHERE changed NOTNULL;

-- Apart from wins, since after a loss a till may be back before the kiosk of the win.
CREATE TABLE redemptions (
    code text COLLATE "C" PRIMARY KEY,
    token text NOT NULL,
    kiosk int NOT NULL,
    redeemed_at bigint NOT NULL,
    confirmed boolean NOT NULL -- its till has had the answer
);

CREATE TABLE restocks (token text PRIMARY KEY, key text NOT NULL, amount bigint NOT NULL);

CREATE TABLE daily_wins (key text, day int, won bigint NOT NULL, PRIMARY KEY (key, day))
    WITH (fillfactor = 20);

CREATE TABLE hourly_wins (
    day int, hour int, draws bigint NOT NULL, wins bigint NOT NULL, PRIMARY KEY (day, hour)
) WITH (fillfactor = 20);

CREATE TABLE plays (
    day int, hour int, kiosk_id text, rounds bigint NOT NULL, taps bigint NOT NULL,
    PRIMARY KEY (day, hour, kiosk_id)
);
