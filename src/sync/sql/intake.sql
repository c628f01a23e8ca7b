-- Taking in what a kiosk sends (sync/outbox.c). Taking anything twice changes nothing.

-- The reverse of code_in_slot, in store/code.c.
CREATE OR REPLACE FUNCTION slot_of(code text, secret text) RETURNS int LANGUAGE plpgsql AS $$
DECLARE
    alphabet CONSTANT text := '34679CDFHJKMNPRTVWXY';
    hash CONSTANT bytea := sha256(convert_to(secret || left(code, 8), 'UTF8'));
BEGIN
    RETURN (strpos(alphabet, substr(code, 9, 1)) - 1
            + 20 * (strpos(alphabet, substr(code, 10, 1)) - 1)
            + 400 * (strpos(alphabet, substr(code, 11, 1)) - 1) + 8000
            - (get_byte(hash, 0) * 65536 + get_byte(hash, 1) * 256 + get_byte(hash, 2)) % 8000)
           % 8000;
END $$;

CREATE OR REPLACE FUNCTION count_win(win wins, sign int) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE prizes SET won = won + sign, redeemed = redeemed + sign * (win.redeemed_at NOTNULL)::int
        WHERE key = win.key;
    INSERT INTO daily_wins AS sums VALUES (win.key, win.day, sign)
        ON CONFLICT (key, day) DO UPDATE SET won = sums.won + sign;
    INSERT INTO hourly_wins AS sums VALUES (win.clock_day, win.hour, sign, sign * win.limited::int)
        ON CONFLICT (day, hour) DO UPDATE
        SET draws = sums.draws + sign, wins = sums.wins + excluded.wins;
END $$;

-- Every change to a win goes through here. `before` is all NULL for a new one.
CREATE OR REPLACE FUNCTION put_win(before wins, win wins) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    -- A code that was seen or used stays spent, whatever a copy of its store may say.
    win.returned := win.returned AND NOT win.shown AND win.redeemed_at ISNULL;
    IF win IS NOT DISTINCT FROM before THEN
        RETURN;
    END IF;
    IF (win.key, win.returned, win.redeemed_at ISNULL) IS DISTINCT FROM
       (before.key, before.returned, before.redeemed_at ISNULL) THEN
        IF NOT before.returned THEN
            PERFORM count_win(before, -1);
        END IF;
        IF NOT win.returned THEN
            PERFORM count_win(win, 1);
        END IF;
        IF win.once NOTNULL OR win.redeemed_at NOTNULL OR win.code_slot != win.kiosk THEN
            win.changed := nextval('changes');
        END IF;
    END IF;
    IF before.code ISNULL THEN
        INSERT INTO wins SELECT win.*;
    ELSE
        UPDATE wins SET (key, name, label, limited, claimed, shown, returned, redeemed_at, changed)
            = (win.key, win.name, win.label, win.limited, win.claimed, win.shown, win.returned,
               win.redeemed_at, win.changed)
            WHERE code = win.code AND won_at = win.won_at;
    END IF;
END $$;

CREATE OR REPLACE FUNCTION confirm_redemption(used redemptions) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    before wins;
    win wins;
BEGIN
    INSERT INTO redemptions AS old SELECT used.* ON CONFLICT (code) DO UPDATE
        SET (token, kiosk, redeemed_at, confirmed) = (used.token, used.kiosk, used.redeemed_at, true)
        WHERE NOT old.confirmed;
    FOR before IN SELECT * FROM wins WHERE code = used.code LOOP
        win := before;
        win.redeemed_at := coalesce(before.redeemed_at, used.redeemed_at);
        PERFORM put_win(before, win);
    END LOOP;
END $$;

CREATE OR REPLACE FUNCTION take_wins(me int, secret text, today int, sent jsonb) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    before wins;
    told wins;
    win wins;
BEGIN
    FOR i IN 0 .. jsonb_array_length(sent) - 1 LOOP
        told := jsonb_populate_record(NULL::wins, sent -> i);
        SELECT * INTO before FROM wins WHERE code = told.code AND won_at = told.won_at;
        IF NOT FOUND THEN
            win := told;
            win.kiosk := me;
            win.day := least(told.day, today);
            win.code_slot := slot_of(told.code, secret);
            win.redeemed_at := (SELECT redeemed_at FROM redemptions
                                WHERE code = told.code AND confirmed);
        ELSE
            win := before;
            win.shown := before.shown OR told.shown;
            win.returned := told.returned OR (before.returned AND NOT before.claimed);
        END IF;
        -- A kiosk that did not hear of its grant in time has given something else.
        IF before.claimed THEN
            win.key := told.key;
            win.name := told.name;
            win.label := told.label;
            win.limited := told.limited;
        END IF;
        win.claimed := false;
        PERFORM put_win(before, win);
        IF told.redeemed_at NOTNULL AND win.redeemed_at ISNULL THEN
            PERFORM confirm_redemption((told.code, '', me, told.redeemed_at, true)::redemptions);
        END IF;
    END LOOP;
END $$;

-- How its draws and redemptions ended, where no win says so: see store/group.h.
CREATE OR REPLACE FUNCTION take_requests(me int, sent jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    told record;
    before wins;
    win wins;
BEGIN
    FOR told IN SELECT * FROM jsonb_to_recordset(sent)
        AS (kind text, token text, code text, made_at bigint, confirmed boolean)
    LOOP
        IF told.confirmed THEN
            PERFORM confirm_redemption((told.code, told.token, me, told.made_at, true)::redemptions);
        ELSIF told.kind = 'redeem' THEN
            DELETE FROM redemptions WHERE code = told.code AND token = told.token AND NOT confirmed;
        ELSE
            FOR before IN
                SELECT * FROM wins WHERE code = told.code AND won_at = told.made_at AND claimed
            LOOP
                win := before;
                win.returned := true;
                PERFORM put_win(before, win);
            END LOOP;
        END IF;
    END LOOP;
END $$;

-- Where kiosks give a shared prize different limits, the lowest counts.
CREATE OR REPLACE FUNCTION settle_limits() RETURNS void LANGUAGE sql AS $$
    UPDATE prizes SET (offered, shared, stock, per_day)
        = (now.offered, now.shared, now.stock, now.per_day)
    FROM (SELECT key, count(kiosk) > 0 AS offered, coalesce(bool_or(live.shared), false) AS shared,
              min(live.stock) FILTER (WHERE live.shared) AS stock,
              min(live.per_day) FILTER (WHERE live.shared) AS per_day
          FROM prizes LEFT JOIN (SELECT * FROM offers WHERE offered AND kiosk NOT IN
                                 (SELECT slot FROM kiosks WHERE retired)) AS live USING (key)
          GROUP BY key) AS now
    WHERE prizes.key = now.key AND (prizes.offered, prizes.shared, prizes.stock, prizes.per_day)
        IS DISTINCT FROM (now.offered, now.shared, now.stock, now.per_day)
$$;

CREATE OR REPLACE FUNCTION take_offers(me int, sent jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    pair record;
BEGIN
    DELETE FROM offers WHERE kiosk = me;
    INSERT INTO offers SELECT me, pool, key, offered, shared, stock, per_day
        FROM jsonb_populate_recordset(NULL::offers, sent);
    INSERT INTO prizes AS old (key, family, pool, name, label, offered)
        SELECT DISTINCT ON (key) key, key, pool, name, label, offered
        FROM jsonb_populate_recordset(NULL::prizes, sent) ORDER BY key, offered DESC
        ON CONFLICT (key) DO UPDATE
        SET (pool, name, label) = (excluded.pool, excluded.name, excluded.label)
        WHERE excluded.offered;
    FOR pair IN
        SELECT DISTINCT key, other, pool, name, label
        FROM jsonb_to_recordset(sent) AS (key text, family text, was text, pool text, name text,
                                          label text), unnest(ARRAY[family, was]) AS other
        WHERE other != key
    LOOP
        -- A kiosk with wins under the former name may have yet to join.
        INSERT INTO prizes (key, family, pool, name, label)
            VALUES (pair.other, pair.other, pair.pool, pair.other, pair.label)
            ON CONFLICT DO NOTHING;
        UPDATE prizes SET family = (SELECT family FROM prizes WHERE key = pair.other)
            WHERE family = (SELECT family FROM prizes WHERE key = pair.key);
    END LOOP;
    PERFORM settle_limits();
END $$;

CREATE OR REPLACE FUNCTION take_outbox(me int, secret text, today int, outbox jsonb) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF outbox ? 'offers' THEN
        PERFORM take_offers(me, outbox -> 'offers');
    END IF;
    IF outbox ? 'wins' THEN
        PERFORM take_wins(me, secret, today, outbox -> 'wins');
    END IF;
    IF outbox ? 'requests' THEN
        PERFORM take_requests(me, outbox -> 'requests');
    END IF;
    IF outbox ? 'restocks' THEN
        WITH added AS (
            INSERT INTO restocks
            SELECT * FROM jsonb_populate_recordset(NULL::restocks, outbox -> 'restocks')
            ON CONFLICT DO NOTHING RETURNING *)
        UPDATE prizes SET restocked = restocked + sums.amount
            FROM (SELECT key, sum(amount) AS amount FROM added GROUP BY key) AS sums
            WHERE prizes.key = sums.key;
    END IF;
    IF outbox ? 'plays' THEN
        INSERT INTO plays AS old
            SELECT * FROM jsonb_populate_recordset(NULL::plays, outbox -> 'plays')
            ON CONFLICT (day, hour, kiosk_id) DO UPDATE SET (rounds, taps)
                = (greatest(old.rounds, excluded.rounds), greatest(old.taps, excluded.taps));
    END IF;
END $$;
