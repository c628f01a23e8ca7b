-- What kiosks and tills ask. The files of src/store that ask each question are named with it.

-- A pool that some kiosk has renamed is the same pool.
CREATE OR REPLACE FUNCTION has_drawn(win wins) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM wins WHERE once = win.once AND NOT returned AND (pool = win.pool OR EXISTS (
            SELECT FROM offers AS a JOIN prizes AS a_prize USING (key),
                        offers AS b JOIN prizes AS b_prize USING (key)
            WHERE a.kiosk = b.kiosk AND a_prize.family = b_prize.family
              AND a.pool = wins.pool AND b.pool = win.pool
              AND (SELECT count(DISTINCT pool) FROM offers
                   WHERE kiosk = a.kiosk AND offered AND pool IN (a.pool, b.pool)) < 2)));
END $$;

-- `progress` is how much of the day's open time has passed, or NULL if that is not known.
CREATE OR REPLACE FUNCTION is_left(wish jsonb, today int, progress float8) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    left_over boolean;
BEGIN
    SELECT coalesce(won - restocked < stock, true) AND coalesce(won_today < per_day, true)
           AND (NOT (wish -> 'paced')::boolean OR won_today <= floor(per_day * progress))
    INTO left_over
    FROM (SELECT sum(won) AS won, sum(restocked) AS restocked,
              least(min(stock), (wish ->> 'stock')::bigint) AS stock,
              least(min(per_day), (wish ->> 'per_day')::bigint) AS per_day,
              coalesce(sum((SELECT won FROM daily_wins WHERE key = prizes.key AND day = today)), 0)
                  AS won_today
          FROM prizes WHERE family = (SELECT family FROM prizes WHERE key = wish ->> 'key')
          HAVING count(*) > 0) AS sums;
    RETURN coalesce(left_over, false);
END $$;

-- claim.c. Grants the first of its wishes that is left, or else notes the win as it stands.
CREATE OR REPLACE FUNCTION answer_draw(me int, secret text, clock bigint, sure boolean, ask jsonb)
RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    win wins := jsonb_populate_record(NULL::wins, ask -> 'win');
    earlier wins;
    wish jsonb;
    progress CONSTANT float8 := CASE WHEN abs((ask -> 'clock')::bigint - clock) < 300
                                THEN (ask -> 'progress')::float8 END;
BEGIN
    SELECT * INTO earlier FROM wins WHERE code = win.code;
    IF FOUND THEN
        RETURN CASE WHEN earlier.claimed AND NOT earlier.returned AND earlier.won_at = win.won_at
               THEN jsonb_build_object('key', earlier.key, 'day', earlier.day, 'sure', sure)
               ELSE '{"taken": true}' END;
    END IF;
    IF win.once NOTNULL THEN
        IF has_drawn(win) THEN
            RETURN '{"refused": true}';
        END IF;
    END IF;
    win.day := clock / 86400;
    FOR i IN 0 .. CASE WHEN sure THEN jsonb_array_length(ask -> 'wishes') ELSE 0 END - 1 LOOP
        wish := ask -> 'wishes' -> i;
        IF is_left(wish, win.day, progress) THEN
            win.key := wish ->> 'key';
            win.name := wish ->> 'name';
            win.label := wish ->> 'label';
            win.limited := true;
            EXIT;
        END IF;
    END LOOP;
    win.kiosk := me;
    win.code_slot := slot_of(win.code, secret);
    win.claimed := true;
    win.shown := false;
    win.returned := false;
    PERFORM put_win(NULL, win);
    RETURN jsonb_build_object('key', win.key, 'day', win.day, 'sure', sure);
END $$;

-- redeem.c. A `token` asks to redeem it, and gets the same answer however often it does.
CREATE OR REPLACE FUNCTION answer_code(me int, sure boolean, ask jsonb) RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
    win wins;
    used redemptions;
    verdict text;
BEGIN
    SELECT * INTO win FROM wins WHERE code = ask ->> 'code' AND NOT claimed
        ORDER BY returned, limited DESC LIMIT 1;
    SELECT * INTO used FROM redemptions WHERE code = ask ->> 'code';
    verdict := CASE
        WHEN used.token = ask ->> 'token' THEN 'redeemed'
        WHEN used.confirmed AND win.code NOTNULL THEN 'used'
        WHEN used.code NOTNULL OR NOT sure THEN 'unsure'
        WHEN win.code ISNULL THEN 'unknown'
        WHEN win.returned THEN 'void'
        WHEN ask ? 'token' AND (win.limited OR (ask -> 'any')::boolean) THEN 'redeemed'
        WHEN win.limited THEN 'good'
        ELSE 'no_prize' END;
    IF verdict = 'redeemed' AND used.code ISNULL THEN
        used := (win.code, ask ->> 'token', me, extract(epoch FROM now())::bigint, false);
        INSERT INTO redemptions SELECT used.*;
    END IF;
    RETURN jsonb_build_object(
        'verdict', verdict, 'pool', win.pool, 'name', win.name, 'label', win.label,
        'won_at', win.won_at, 'redeemed_at', used.redeemed_at,
        'till', (SELECT name FROM kiosks WHERE slot = used.kiosk AND NOT used.confirmed),
        'absent', (SELECT string_agg(name, ', ') FROM (
            SELECT name FROM kiosks WHERE verdict = 'unknown' AND NOT retired
                AND heard_at < now() - interval '15 s' ORDER BY heard_at DESC LIMIT 10) AS absent));
END $$;

-- group.c. A kiosk that is heard again is back.
CREATE OR REPLACE FUNCTION answer_forget(me int, ask jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    known boolean;
BEGIN
    UPDATE kiosks SET retired = true, changed = nextval('changes')
        WHERE lower(name) = lower(ask ->> 'name') AND slot != me;
    known := FOUND;
    DELETE FROM redemptions WHERE NOT confirmed AND kiosk != me
        AND kiosk IN (SELECT slot FROM kiosks WHERE lower(name) = lower(ask ->> 'name'));
    PERFORM settle_limits();
    RETURN jsonb_build_object('forgotten', known, 'kiosks', (
        SELECT string_agg(DISTINCT name, ', ') FROM kiosks WHERE NOT retired AND slot != me));
END $$;

-- export.c. The rows that follow `after`, which is the last page's `next`.
CREATE OR REPLACE FUNCTION report_wins(after jsonb) RETURNS jsonb LANGUAGE sql AS $$
    WITH page AS (
        SELECT won_at, pool, name, label, code, shown, redeemed_at,
            (SELECT name FROM kiosks WHERE slot = kiosk) AS kiosk
        FROM wins WHERE NOT returned AND won_at >= coalesce((after ->> 0)::bigint, -1)
            AND (won_at, code) > (coalesce((after ->> 0)::bigint, -1), coalesce(after ->> 1, ''))
        ORDER BY won_at, code LIMIT 1000)
    SELECT jsonb_build_object(
        'rows', coalesce(jsonb_agg(page ORDER BY won_at, code), '[]'),
        'next', (SELECT jsonb_build_array(won_at, code) FROM page ORDER BY won_at, code
                 OFFSET 999))
    FROM page
$$;

-- export.c and plays.c. With no days named, all of them.
CREATE OR REPLACE FUNCTION report_plays(first int, last int) RETURNS jsonb LANGUAGE sql AS $$
    SELECT jsonb_build_object('rows', coalesce(jsonb_agg(sums), '[]')) FROM (
        SELECT day, hour, sum(rounds) AS rounds, sum(taps) AS taps, sum(draws) AS draws,
            sum(wins) AS wins
        FROM (SELECT day, hour, rounds, taps, 0 AS draws, 0 AS wins FROM plays UNION ALL
              SELECT day, hour, 0, 0, draws, wins FROM hourly_wins) AS counts
        WHERE coalesce(day BETWEEN first AND last, true) GROUP BY day, hour) AS sums
$$;

-- For sync/inbox.c: what a kiosk keeps of the group, for when the server is out of reach.
CREATE OR REPLACE FUNCTION report_news(me int, today int, after bigint) RETURNS jsonb
LANGUAGE plpgsql AS $$
BEGIN
    RETURN (
        WITH page AS (SELECT * FROM wins WHERE changed > after ORDER BY changed LIMIT 2000),
        roster AS (SELECT id, name, retired, changed FROM kiosks WHERE changed > after)
        SELECT jsonb_build_object(
            'more', (SELECT count(*) = 2000 FROM page),
            'cursor', (SELECT CASE WHEN count(*) = 2000 THEN max(changed) ELSE
                       greatest(after, max(changed), (SELECT max(changed) FROM roster)) END
                       FROM page),
            'kiosks', (SELECT jsonb_agg(roster) FROM roster),
            'wins', (SELECT jsonb_agg(jsonb_build_object(
                         'code', code, 'pool', pool, 'once', CASE WHEN NOT returned THEN once END))
                     FROM page WHERE kiosk != me AND (once NOTNULL OR code_slot = me)),
            'redeemed', (SELECT jsonb_agg(jsonb_build_object('code', code, 'at', redeemed_at))
                         FROM page WHERE kiosk = me AND redeemed_at NOTNULL),
            'prizes', (SELECT jsonb_agg(line ORDER BY key) FROM (
                SELECT key, family, pool, name, label, offered, today AS day,
                    bool_or(shared) OVER kin AS shared, min(per_day) OVER kin AS per_day,
                    min(stock) OVER kin + sum(restocked) OVER kin AS stock,
                    sum(prizes.won) OVER kin AS won, sum(redeemed) OVER kin AS redeemed,
                    coalesce(sum(daily.won) OVER kin, 0) AS won_today
                FROM prizes LEFT JOIN LATERAL (
                    SELECT won FROM daily_wins WHERE key = prizes.key AND day = today) AS daily
                    ON true
                WINDOW kin AS (PARTITION BY family)) AS line)));
END $$;
