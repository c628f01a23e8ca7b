-- The one way in, for sync/member.c. It keeps nothing in the session, so a pooler may come between.

CREATE OR REPLACE FUNCTION enrol(its_id text, its_name text, is_awaited boolean) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO kiosks (slot, id, name, awaited)
        SELECT coalesce(max(slot) + 1, 0), its_id, its_name, is_awaited FROM kiosks
        ON CONFLICT (id) DO NOTHING;
END $$;

-- A kiosk that remembers more than the server does shows that data was lost. Until every kiosk has
-- sent all again, no count can be trusted.
CREATE OR REPLACE FUNCTION check_for_loss(call jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    its_epoch CONSTANT uuid := call ->> 'epoch';
    here CONSTANT bigint := 'settings'::regclass::oid;
    known settings;
BEGIN
    INSERT INTO settings (home) SELECT here WHERE NOT EXISTS (SELECT FROM settings);
    SELECT * INTO known FROM settings;
    IF known.home != here OR its_epoch != ALL (known.epoch || known.earlier_epochs) OR
       (its_epoch = known.epoch AND (call -> 'answered')::bigint >
            coalesce((SELECT request FROM kiosks WHERE id = call ->> 'id'), 0)) THEN
        UPDATE settings SET epoch = DEFAULT, home = here,
            earlier_epochs = array_remove(earlier_epochs || epoch || its_epoch, NULL);
        UPDATE kiosks SET awaited = true;
    END IF;
    IF its_epoch != (SELECT epoch FROM settings) THEN
        PERFORM enrol(call ->> 'id', call ->> 'name', true);
        PERFORM enrol(key, value, true) FROM jsonb_each_text(call -> 'roster');
    END IF;
END $$;

CREATE OR REPLACE FUNCTION join_group(call jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    me kiosks;
BEGIN
    PERFORM check_for_loss(call);
    SELECT * INTO me FROM kiosks WHERE id = call ->> 'id';
    IF me.session >= (call -> 'session')::bigint THEN
        RETURN '{"copy": true}';
    ELSIF NOT FOUND THEN
        -- Most likely this is their new card.
        UPDATE kiosks SET retired = true, changed = nextval('changes') WHERE name = call ->> 'name';
        PERFORM enrol(call ->> 'id', call ->> 'name', false);
    END IF;
    UPDATE kiosks SET (name, session, request, retired, changed) = (call ->> 'name',
            (call -> 'session')::bigint, request + 1, false, nextval('changes'))
        WHERE id = call ->> 'id' RETURNING * INTO me;
    RETURN (SELECT jsonb_build_object('epoch', epoch, 'secret', secret, 'slot', me.slot,
                                      'request', me.request) FROM settings);
END $$;

-- The group's local time, in seconds: the server's clock, in the zone of the first kiosk to join.
CREATE OR REPLACE FUNCTION group_clock() RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
    RETURN floor(date_part('epoch', clock_timestamp()))::bigint + (
        SELECT utc_offset FROM kiosks WHERE NOT retired AND utc_offset NOTNULL
        ORDER BY slot LIMIT 1);
END $$;

-- All that writes. Its answer lacks a `slot` if the kiosk must join again.
CREATE OR REPLACE FUNCTION serve(call jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    ask CONSTANT jsonb := call -> 'ask';
    me record;
    clock bigint;
    awaited_names text;
    answer jsonb;
BEGIN
    UPDATE kiosks SET request = (call -> 'request')::bigint, utc_offset = (call -> 'utc_offset')::int,
            awaited = awaited AND NOT (call -> 'complete')::boolean
        FROM settings WHERE id = call ->> 'id' AND epoch = (call ->> 'epoch')::uuid
            AND home = 'settings'::regclass::oid::bigint AND session = (call -> 'session')::bigint
            AND NOT retired
            AND request BETWEEN (call -> 'answered')::bigint AND (call -> 'request')::bigint - 1
        RETURNING slot, secret INTO me;
    IF NOT FOUND THEN
        RETURN '{}';
    END IF;
    clock := group_clock();
    IF call ? 'outbox' THEN
        PERFORM take_outbox(me.slot, me.secret, (clock / 86400)::int, call -> 'outbox');
    END IF;
    IF ask ->> 'do' = 'forget' THEN
        answer := answer_forget(me.slot, ask);
    END IF;
    SELECT string_agg(name, ', ') INTO awaited_names FROM (
        SELECT name FROM kiosks WHERE awaited AND NOT retired ORDER BY slot LIMIT 20) AS some_names;
    IF ask ->> 'do' = 'draw' THEN
        answer := answer_draw(me.slot, me.secret, clock,
                              awaited_names ISNULL AND (call -> 'complete')::boolean, ask);
    ELSIF ask ->> 'do' = 'code' THEN
        answer := answer_code(me.slot, awaited_names ISNULL AND (call -> 'complete')::boolean, ask);
    END IF;
    RETURN jsonb_build_object('slot', me.slot, 'clock', clock, 'awaited', awaited_names,
                              'answer', answer);
END $$;

CREATE OR REPLACE FUNCTION add_reports(call jsonb, reply jsonb) RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
    ask CONSTANT jsonb := call -> 'ask';
    me CONSTANT int := reply -> 'slot';
BEGIN
    IF ask ->> 'do' = 'wins' THEN
        reply := reply || jsonb_build_object('answer', report_wins(ask -> 'after'));
    ELSIF ask ->> 'do' = 'plays' THEN
        reply := reply || jsonb_build_object(
            'answer', report_plays((ask -> 'first')::int, (ask -> 'last')::int));
    END IF;
    IF call ? 'cursor' THEN
        reply := reply || jsonb_build_object(
            'news', report_news(me, ((reply -> 'clock')::bigint / 86400)::int,
                                (call -> 'cursor')::bigint),
            'namesake', EXISTS (SELECT FROM kiosks WHERE name = call ->> 'name' AND slot != me
                                AND NOT retired));
    END IF;
    RETURN reply;
END $$;

-- Writers take turns, so nothing can race or deadlock. A turn does not wait for the disk: the
-- second transaction does that for both, alongside other kiosks', before anybody hears the answer.
CREATE OR REPLACE PROCEDURE exchange(call jsonb, INOUT reply jsonb) LANGUAGE plpgsql AS $$
DECLARE
    ignored text;
BEGIN
    IF current_setting('transaction_isolation') != 'read committed' THEN
        COMMIT;
        SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
    END IF;
    ignored := set_config('search_path', 'diorama', true)
               || set_config('synchronous_commit', 'off', true) || set_config('jit', 'off', true);
    ignored := pg_advisory_xact_lock(x'44696f72'::int);
    IF (call -> 'format')::int != format_version() THEN
        RAISE 'the database has changed its format';
    END IF;
    reply := CASE WHEN call ? 'roster' THEN join_group(call) ELSE serve(call) END;
    COMMIT AND CHAIN;

    ignored := set_config('search_path', 'diorama', true) || set_config('jit', 'off', true);
    IF reply ? 'clock' AND (call ? 'cursor' OR call -> 'ask' ->> 'do' IN ('wins', 'plays')) THEN
        reply := add_reports(call, reply);
    END IF;
    UPDATE kiosks SET heard_at = now() WHERE id = call ->> 'id';
END $$;
