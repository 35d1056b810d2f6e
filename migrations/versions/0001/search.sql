-- The search for a query vector among the documents that pass some filters. A null filter is none.

CREATE FUNCTION indexer_private.passing(
    within_collection text, language text, published_from date, published_to date, metadata jsonb)
RETURNS TABLE (id integer, key text, collection_id integer) LANGUAGE sql STABLE AS $$
    SELECT d.id, d.key, d.collection_id FROM indexer_private.documents d
    WHERE ($1 IS NULL OR d.collection_id = (SELECT c.id FROM indexer_private.collections c WHERE c.name = $1))
      AND ($2 IS NULL OR d.language = $2)
      AND ($3 IS NULL OR d.published >= $3)
      AND ($4 IS NULL OR d.published <= $4)
      AND ($5 IS NULL OR d.metadata @> $5)
$$;

-- The first `most` of these leaders whose group has a member that passes and is among `ids`, each
-- with the member that shows for it: the leader, or else the copy with the smallest key.
CREATE FUNCTION indexer_private.stand_ins(
    leaders integer[], most bigint, within_collection text, language text, published_from date,
    published_to date, metadata jsonb, ids integer[])
RETURNS TABLE (leader integer, id integer, place bigint) LANGUAGE sql STABLE AS $$
    SELECT * FROM (
        SELECT l.id, coalesce(
            (SELECT d.id FROM indexer_private.passing($3, $4, $5, $6, $7) d
             WHERE d.id = l.id AND ($8 IS NULL OR l.id IN (SELECT unnest($8)))),
            (SELECT d.id FROM indexer_private.copies c,
                 LATERAL (SELECT * FROM indexer_private.passing($3, $4, $5, $6, $7) d
                          WHERE d.id = c.document_id OFFSET 0) d
             WHERE c.leader_id = l.id AND ($8 IS NULL OR c.document_id IN (SELECT unnest($8)))
             ORDER BY d.key COLLATE "C", d.id LIMIT 1)) AS member, l.place
        FROM unnest(leaders) WITH ORDINALITY l (id, place) OFFSET 0) groups
    WHERE member IS NOT NULL LIMIT most
$$;

-- Whether a sample shows that far more than `most` documents pass.
CREATE FUNCTION indexer_private.many_pass(
    most integer, within_collection text, language text, published_from date, published_to date,
    metadata jsonb)
RETURNS boolean LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    probes CONSTANT integer := 50;
    least_hits CONSTANT integer := 8;
    step CONSTANT integer := (SELECT max(id) / probes + 1 FROM indexer_private.documents);
BEGIN
    RETURN (SELECT count(*) >= greatest(3 * most / step + 1, least_hits)
            FROM generate_series(0, probes - 1) probe,
                 LATERAL (SELECT FROM indexer_private.passing($2, $3, $4, $5, $6) d
                          WHERE d.id = 1 + probe * step OFFSET 0) _);
END
$$;

-- The documents that pass and their leaders, or null if more than `most` may pass. Planned anew on
-- each call, because the filters' values decide which index serves.
CREATE FUNCTION indexer_private.few_passing(
    most integer, within_collection text, language text, published_from date, published_to date,
    metadata jsonb, ids integer[])
RETURNS integer[] LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_custom_plan SET enable_seqscan = off SET enable_bitmapscan = on AS $$
DECLARE
    members integer[];
BEGIN
    IF cardinality(ids) <= most AND num_nonnulls($2, $3, $4, $5, $6) = 0 THEN
        members := ids;
    ELSIF cardinality(ids) <= most THEN
        members := ARRAY(SELECT d.id FROM indexer_private.passing($2, $3, $4, $5, $6) d
                         WHERE d.id = ANY(ARRAY(SELECT unnest(ids))));
    ELSIF num_nonnulls($2, $3, $4, $5, $6) > 0 AND NOT indexer_private.many_pass(most, $2, $3, $4, $5, $6) THEN
        members := ARRAY(SELECT d.id FROM indexer_private.passing($2, $3, $4, $5, $6) d LIMIT most + 1);
    END IF;
    IF members IS NULL OR cardinality(members) > most THEN
        RETURN NULL;
    END IF;
    RETURN members || ARRAY(SELECT c.leader_id FROM indexer_private.copies c
                            WHERE c.document_id = ANY(ARRAY(SELECT unnest(members))));
END
$$;

-- Reads the heads of the terms' lists, about `budget` entries shared out by squared weight, and
-- gives the documents by falling partial sum. `among` may restrict them.
CREATE FUNCTION indexer_private.propose(
    term_ids bigint[], weights float8[], budget float8, among integer[], excluded integer[],
    OUT leaders integer[], OUT is_complete boolean)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    -- A book spreads its weight too thin for the budget, so it asks with its heaviest terms.
    most_terms CONSTANT bigint := least(budget / 25, 1e9);
    -- The head of a common term's list says little, so it waits until a fair part of it is wanted.
    least_part CONSTANT integer := greatest(40, indexer_private.archive_size() / 2000);
    entry_bytes CONSTANT integer := 6;
BEGIN
    WITH asked AS (
        SELECT term_id, weight, least(2 + budget * weight ^ 2 / sum(weight ^ 2) OVER (), 1e8)::integer AS share
        FROM (SELECT * FROM unnest(term_ids, weights) q (term_id, weight)
              WHERE weight <> 0 ORDER BY abs(weight) DESC, term_id LIMIT most_terms) q
    ), heads AS MATERIALIZED (
        SELECT weight, share, CASE WHEN length(l.entries) / entry_bytes / least_part <= share
                                   THEN substr(l.entries, 1, entry_bytes * share) END AS entries
        FROM asked, LATERAL (SELECT entries FROM indexer_private.term_lists
                             WHERE term_id = asked.term_id OFFSET 0) l
    ), spots AS NOT MATERIALIZED (
        SELECT weight, entries, generate_series(0, length(entries) - 1, entry_bytes) AS start FROM heads
    ), sums AS (
        SELECT indexer_private.number_at(entries, start) * 256 + get_byte(entries, start + 3) AS id,
               sum(weight * (get_byte(entries, start + 4) * 256 + get_byte(entries, start + 5))) AS total
        FROM (SELECT * FROM spots WHERE among IS NULL
              UNION ALL  -- Unlike an OR, this makes a hash join.
              SELECT * FROM spots WHERE among IS NOT NULL
                                    AND substr(entries, start + 1, 4) IN (SELECT int4send(unnest(among)))) e
        GROUP BY 1
    )
    SELECT ARRAY(SELECT id FROM sums WHERE total > 0 AND id NOT IN (SELECT unnest(excluded))
                 ORDER BY total DESC, id),
           cardinality(term_ids) <= most_terms
               AND NOT EXISTS (SELECT FROM heads WHERE entries IS NULL OR length(entries) = entry_bytes * share)
    INTO leaders, is_complete;
END
$$;

-- The best k documents for a unit query vector, best first, each with its exact score. Weights may
-- be negative. `excluded` documents take their copies with them, and `origin` is as for
-- `scored`. The search widens until it has k scores above 0 or has read all lists.
CREATE FUNCTION indexer_private.search(
    term_ids bigint[], weights float8[], k integer, excluded integer[], origin integer DEFAULT NULL,
    within_collection text DEFAULT NULL, language text DEFAULT NULL,
    published_from date DEFAULT NULL, published_to date DEFAULT NULL, metadata jsonb DEFAULT NULL,
    ids integer[] DEFAULT NULL)
RETURNS TABLE (id integer, score real) LANGUAGE plpgsql STABLE ROWS 10
SET plan_cache_mode = force_generic_plan SET jit = off SET enable_bitmapscan = off SET enable_mergejoin = off AS $$
DECLARE
    -- Up to so many passing documents are all scored, and up to so many are listed beforehand.
    most_scored CONSTANT integer := 300;
    most_listed CONSTANT integer := 5000;
    widening CONSTANT integer := 4;
    wanted bigint := 40 + 2 * k::bigint;
    budget float8 := 130 * wanted;
    among integer[];
    known integer[];
    proposed integer[];
    is_complete boolean;
    leaders integer[];
    members integer[];
    found_ids integer[];
    found_scores real[];
BEGIN
    IF coalesce(cardinality(term_ids), 0) = 0 OR coalesce(k, 0) < 1 THEN
        RETURN;
    END IF;
    excluded := ARRAY(SELECT leader FROM indexer_private.with_leaders(array_remove(excluded, NULL)));
    origin := (SELECT leader FROM indexer_private.with_leaders(ARRAY[origin]));
    among := indexer_private.few_passing(
        most_listed, within_collection, language, published_from, published_to, metadata, ids);
    -- Most entries will be of documents that do not pass, and those are cheap to drop if listed.
    IF among IS NOT NULL THEN
        budget := budget * 6;
    ELSIF num_nonnulls(within_collection, language, published_from, published_to, metadata, ids) > 0 THEN
        budget := budget * 1.5;
    END IF;
    -- The lists know nothing of mentions. The neighbours hold the best that mention the origin.
    known := ARRAY(
        SELECT unnest(neighbour_ids) FROM indexer_private.neighbours WHERE document_id = origin
        UNION (SELECT target FROM indexer_private.mentions, unnest(target_ids, strengths) m (target, strength)
               WHERE document_id = origin ORDER BY strength DESC, target LIMIT wanted)
        EXCEPT SELECT unnest(excluded));
    wanted := wanted + cardinality(known);
    LOOP
        IF cardinality(among) <= greatest(most_scored, wanted) THEN
            proposed := ARRAY(SELECT unnest(among) EXCEPT SELECT unnest(excluded));
            wanted := cardinality(proposed) + 1;
            is_complete := true;
        ELSE
            SELECT * INTO proposed, is_complete
            FROM indexer_private.propose(term_ids, weights, budget, among, excluded || known);
            proposed := known || proposed;
        END IF;
        SELECT coalesce(array_agg(s.leader), '{}'), array_agg(s.id) INTO leaders, members
        FROM indexer_private.stand_ins(
            proposed, wanted, within_collection, language, published_from, published_to, metadata, ids) s;
        IF is_complete OR cardinality(leaders) = wanted THEN
            SELECT coalesce(array_agg(m.id), '{}'), array_agg(s.score) INTO found_ids, found_scores
            FROM indexer_private.scored(term_ids, weights, leaders, origin) s
            JOIN unnest(leaders, members) m (leader, id) ON m.leader = s.id;
            EXIT WHEN cardinality(found_ids) >= k OR cardinality(leaders) < wanted;
            wanted := wanted * widening;
        END IF;
        budget := budget * widening;
    END LOOP;
    RETURN QUERY
    SELECT f.id, f.score
    FROM (SELECT * FROM unnest(found_ids, found_scores) f (id, score)
          ORDER BY f.score DESC FETCH FIRST k ROWS WITH TIES) f
    ORDER BY f.score DESC, (SELECT d.key FROM indexer_private.documents d WHERE d.id = f.id), f.id
    LIMIT k;
END
$$;

REVOKE ALL ON FUNCTION
    indexer_private.passing, indexer_private.stand_ins, indexer_private.many_pass,
    indexer_private.few_passing, indexer_private.propose, indexer_private.search
FROM PUBLIC;
