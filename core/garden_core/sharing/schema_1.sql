-- Version 1. A released version never changes: the next one is a file of its own.

CREATE EXTENSION IF NOT EXISTS vector;
CREATE SCHEMA memory_garden;

CREATE TABLE memory_garden.versions (version integer PRIMARY KEY);

-- Only the functions below write here.
CREATE TABLE memory_garden.gardens (
    name text PRIMARY KEY CHECK (name ~ '^[^/[:cntrl:]]{1,40}$'),
    number integer GENERATED ALWAYS AS IDENTITY,  -- names its partitions
    owner name NOT NULL,
    model text NOT NULL,
    dimensions integer NOT NULL CHECK (dimensions BETWEEN 1 AND 4000),
    size integer NOT NULL DEFAULT 0,
    published timestamptz NOT NULL DEFAULT clock_timestamp()
);

CREATE TABLE memory_garden.memories (
    garden text NOT NULL,
    id text COLLATE "C" NOT NULL,
    wording text NOT NULL,  -- a digest of what its words and vectors were made from
    details text NOT NULL,  -- a digest of the whole memory
    created float8 NOT NULL,
    weight float8 NOT NULL CHECK (weight BETWEEN 0 AND 1),
    resonance float8 NOT NULL CHECK (resonance BETWEEN 0 AND 1),
    rate float8 NOT NULL CHECK (rate >= 0 AND rate < 'Infinity'),  -- of fading, a day
    words tsvector NOT NULL,
    memory jsonb NOT NULL
) PARTITION BY LIST (garden);

CREATE TABLE memory_garden.passages (
    garden text NOT NULL,
    id text COLLATE "C" NOT NULL,
    embedding halfvec NOT NULL
) PARTITION BY LIST (garden);

-- How many memories hold each word. PostgreSQL's own ranking does not know a rare word from a common one.
CREATE TABLE memory_garden.vocabulary (
    garden text NOT NULL,
    word text COLLATE "C" NOT NULL,
    holders integer NOT NULL
) PARTITION BY LIST (garden);

-- A table's policies do not cover a partition that is addressed directly, so each gets its own.
CREATE PROCEDURE memory_garden.fence(fenced text)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE format($fence$
        ALTER TABLE memory_garden.%1$I ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
        CREATE POLICY anyone_reads ON memory_garden.%1$I FOR SELECT USING (true);
        CREATE POLICY owner_writes ON memory_garden.%1$I
            USING (garden IN (SELECT name FROM memory_garden.gardens WHERE owner = session_user));
        GRANT SELECT, INSERT, UPDATE, DELETE ON memory_garden.%1$I TO PUBLIC;
    $fence$, fenced);
END $$;

CALL memory_garden.fence('memories');
CALL memory_garden.fence('passages');
CALL memory_garden.fence('vocabulary');

-- The caller's garden of this name, or null if there is none. Other writers of that name wait their turn.
CREATE FUNCTION memory_garden.own(garden text) RETURNS memory_garden.gardens
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    known memory_garden.gardens;
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('memory_garden'), hashtext(garden));
    SELECT * INTO known FROM memory_garden.gardens WHERE name = garden;
    IF known.owner <> session_user THEN
        RAISE insufficient_privilege USING MESSAGE = format('%s belongs to the role %s', garden, known.owner);
    END IF;
    RETURN known;
END $$;

-- Begins a publication, and gives the garden's number. A new garden gets its tables, as yet bare and unattached.
CREATE FUNCTION memory_garden.plant(garden text, encoder text, width integer) RETURNS integer
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    known memory_garden.gardens := memory_garden.own(garden);
    kind text;
BEGIN
    IF known.name IS NULL THEN
        INSERT INTO memory_garden.gardens (name, owner, model, dimensions)
        VALUES (garden, session_user, encoder, width) RETURNING * INTO known;
        FOREACH kind IN ARRAY ARRAY['memories', 'passages', 'vocabulary'] LOOP
            EXECUTE format(
                'CREATE TABLE memory_garden.%I (LIKE memory_garden.%I INCLUDING CONSTRAINTS, CHECK (garden = %L))',
                kind || '_' || known.number, kind, garden
            );
            CALL memory_garden.fence(kind || '_' || known.number);
        END LOOP;
        EXECUTE format($keys$
            ALTER TABLE memory_garden.memories_%1$s ADD PRIMARY KEY (id);
            ALTER TABLE memory_garden.vocabulary_%1$s ADD PRIMARY KEY (word);
            CREATE INDEX ON memory_garden.passages_%1$s (id);
        $keys$, known.number);
    ELSIF (known.model, known.dimensions) <> (encoder, width) THEN
        UPDATE memory_garden.gardens SET model = encoder, dimensions = width WHERE name = garden;
        -- An index would take in deleted rows too, which may have another width.
        EXECUTE format(
            'TRUNCATE memory_garden.passages_%1$s; DROP INDEX IF EXISTS memory_garden.nearest_%1$s', known.number
        );
    END IF;
    RETURN known.number;
END $$;

-- Ends a publication. Indexes are built last, which is far quicker than filling them row by row,
-- and attaching a table keeps no reader waiting.
CREATE FUNCTION memory_garden.unveil(garden text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET maintenance_work_mem = '512MB' AS $$
DECLARE
    known memory_garden.gardens := memory_garden.own(garden);
    kind text;
BEGIN
    IF to_regclass('memory_garden.nearest_' || known.number) IS NULL THEN
        EXECUTE format($indexes$
            CREATE INDEX nearest_%1$s ON memory_garden.passages_%1$s
                USING hnsw ((embedding::%2$s.halfvec(%3$s)) %2$s.halfvec_ip_ops);
            CREATE INDEX IF NOT EXISTS words_%1$s ON memory_garden.memories_%1$s USING gin (words);
            ANALYZE memory_garden.memories_%1$s, memory_garden.passages_%1$s, memory_garden.vocabulary_%1$s;
        $indexes$, known.number, (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'vector'),
        known.dimensions);
    END IF;
    EXECUTE format('SELECT count(*) FROM memory_garden.memories_%s', known.number) INTO known.size;
    UPDATE memory_garden.gardens SET size = known.size, published = clock_timestamp() WHERE name = garden;
    FOREACH kind IN ARRAY ARRAY['memories', 'passages', 'vocabulary'] LOOP
        CONTINUE WHEN pg_partition_root(format('memory_garden.%s_%s', kind, known.number)::regclass) IS NOT NULL;
        EXECUTE format(
            'ALTER TABLE memory_garden.%1$s ATTACH PARTITION memory_garden.%1$s_%2$s FOR VALUES IN (%3$L)',
            kind, known.number, garden
        );
    END LOOP;
END $$;

-- Removes a garden, and gives its size; null if there was none. Readers queue behind it, so it soon gives up.
CREATE FUNCTION memory_garden.uproot(garden text) RETURNS integer
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET lock_timeout = '3s' AS $$
DECLARE
    known memory_garden.gardens := memory_garden.own(garden);
BEGIN
    IF known.name IS NOT NULL THEN
        EXECUTE format(
            'DROP TABLE memory_garden.memories_%1$s, memory_garden.passages_%1$s, memory_garden.vocabulary_%1$s',
            known.number
        );
        DELETE FROM memory_garden.gardens WHERE name = garden;
    END IF;
    RETURN known.size;
END $$;

REVOKE ALL ON ROUTINE memory_garden.fence, memory_garden.own FROM PUBLIC;
GRANT USAGE ON SCHEMA memory_garden TO PUBLIC;
GRANT SELECT ON memory_garden.versions, memory_garden.gardens TO PUBLIC;
