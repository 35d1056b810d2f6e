-- From a query's examples to its rows: one vector, a pool of candidates, the choice among them,
-- and what each has in common with the query.

-- The mean of the examples less half the mean of the counter-examples (Rocchio), at unit length.
-- A single example keeps its weights. Counts and marks are the examples' greatest.
CREATE FUNCTION indexer_private.query_vector(
    liked integer[], liked_texts text[], unliked integer[], unliked_texts text[], language text,
    OUT term_ids bigint[], OUT weights float8[], OUT counts integer[], OUT marks integer[])
LANGUAGE plpgsql STABLE AS $$
DECLARE
    examples CONSTANT integer := cardinality(liked) + cardinality(liked_texts);
    counter_examples CONSTANT integer := cardinality(unliked) + cardinality(unliked_texts);
BEGIN
    IF cardinality(liked) = 1 AND examples + counter_examples = 1 THEN  -- The common case, sooner.
        SELECT array_agg(term_id), array_agg(weight), array_agg(count), array_agg(mark)
        INTO term_ids, weights, counts, marks FROM indexer_private.document_vector(liked[1]);
        RETURN;
    END IF;
    WITH parts AS (
        SELECT v.*, place <= cardinality(liked) AS is_liked
        FROM unnest(liked || unliked) WITH ORDINALITY d (id, place), indexer_private.document_vector(d.id) v
        UNION ALL
        SELECT v.*, place <= cardinality(liked_texts)
        FROM unnest(liked_texts || unliked_texts) WITH ORDINALITY t (content, place),
             indexer_private.text_vector(content, language) v
    ), sums AS (
        SELECT term_id,
               sum(CASE WHEN is_liked THEN weight / examples ELSE -weight / 2 / counter_examples END) AS weight,
               max(count * is_liked::integer) AS count, max(mark * is_liked::integer) AS mark
        FROM parts GROUP BY term_id
    )
    SELECT array_agg(term_id), array_agg(weight / length), array_agg(count), array_agg(mark)
    INTO term_ids, weights, counts, marks
    FROM (SELECT *, CASE WHEN examples + counter_examples = 1 THEN 1
                         ELSE nullif(sqrt(sum(weight * weight) OVER ()), 0) END AS length FROM sums) s
    WHERE length IS NOT NULL;
END
$$;

-- Half of a document's score halves every `half_life` days before the archive's newest date.
CREATE FUNCTION indexer_private.freshness(document integer, half_life float8)
RETURNS float8 LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (1 + coalesce(
        (SELECT 0.5::float8 ^ least(greatest(newest - published, 0) / half_life, 60)
         FROM indexer_private.documents,
              (SELECT max(published) AS newest FROM indexer_private.documents
               WHERE published <= current_date) archive
         WHERE id = document AND published IS NOT NULL), 0)) / 2;
END
$$;

-- Chooses k places from a pool, in the order to show them. `results` are the measure's values.
-- Near-duplicates beyond their allowance come in only where that was left to us and nothing else
-- fills the places; `is_full` says that there was no such need. `repeats` counts those in the pool.
CREATE FUNCTION indexer_private.choose(
    examples integer[], leaders integer[], members integer[], scores real[],
    results real[], k integer, min_score real, half_life float8, near_duplicates integer,
    OUT places integer[], OUT are_near boolean[], OUT is_full boolean, OUT repeats integer)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    allowed CONSTANT integer := coalesce(near_duplicates, greatest(k / 4, 1));
    seen integer[] := examples;
    taken integer := 0;
    one record;
    is_near boolean;
BEGIN
    repeats := 0;
    FOR one IN  -- The lateral join keeps the order, and looks up no list before its turn.
        SELECT place::integer, leader, l.neighbour_ids, l.scores
        FROM (SELECT place, leader FROM unnest(leaders, members, results) WITH ORDINALITY p (leader, member, result, place)
              WHERE result >= min_score
              ORDER BY CASE WHEN half_life IS NULL THEN result
                            ELSE result * indexer_private.freshness(member, half_life) END DESC, place) p
        LEFT JOIN LATERAL (SELECT * FROM indexer_private.neighbours l
                           WHERE l.document_id = leader AND indexer_private.is_near_duplicate(l.scores[1])
                           OFFSET 0) l ON true
    LOOP
        is_near := indexer_private.is_near_duplicate(scores[one.place]);
        IF NOT is_near AND one.neighbour_ids && seen THEN
            is_near := EXISTS (SELECT FROM unnest(one.neighbour_ids, one.scores) n (id, score)
                               WHERE indexer_private.is_near_duplicate(n.score) AND n.id = ANY(seen));
        END IF;
        seen := seen || one.leader;
        places := places || one.place;
        are_near := are_near || is_near;
        repeats := repeats + is_near::integer;
        taken := taken + (NOT is_near OR repeats <= allowed)::integer;
        EXIT WHEN taken = k;
    END LOOP;
    is_full := taken = k;
    IF repeats > allowed THEN
        SELECT array_agg(place), array_agg(near) INTO places, are_near
        FROM (SELECT *, count(*) FILTER (WHERE near) OVER (ORDER BY turn) AS repeat
              FROM unnest(places, are_near) WITH ORDINALITY p (place, near, turn)) p
        WHERE NOT near OR repeat <= coalesce(near_duplicates, allowed + (k - taken));
    END IF;
END
$$;

-- What some leaders have in common with a query: sim2, and the terms that add most to the score.
-- The query is the leader `origin` or else a vector.
CREATE FUNCTION indexer_private.in_common(
    origin integer, term_ids bigint[], weights float8[], marks integer[], leaders integer[], size integer)
RETURNS TABLE (leader integer, sim2 bigint, shared_terms text[]) LANGUAGE sql STABLE AS $$
    WITH shared AS (
        SELECT e.id, term_id, describes AND indexer_private.is_descriptor(e.mark) AS describes,
               (factor * indexer_private.strength(e.count, e.mark))::real AS part
        FROM indexer_private.entries(leaders) e
        JOIN indexer_private.asked(origin, term_ids, weights, marks, size) USING (term)
        ORDER BY e.id, part DESC, term_id
    ), best AS MATERIALIZED (
        SELECT id, count(*) FILTER (WHERE describes) AS described,
               (array_agg(term_id) FILTER (WHERE part > 0))[:8] AS terms
        FROM shared GROUP BY id
    ), spelled AS (  -- Results share their terms, so each is looked up once.
        SELECT array_agg(term) AS known,
               array_agg((SELECT spelling COLLATE "default" FROM indexer_private.spellings s
                          WHERE term_id = term ORDER BY occurrences DESC, s.spelling LIMIT 1)) AS words
        FROM (SELECT DISTINCT unnest(terms) AS term FROM best) t
    )
    SELECT id, described, ARRAY(SELECT words[array_position(known, unnest(terms))]) FROM best, spelled
$$;

CREATE FUNCTION indexer_private.answer(
    liked integer[], liked_texts text[], unliked integer[], unliked_texts text[], text_language text,
    k integer, within_collection text, language text, published_from date, published_to date,
    metadata jsonb, ids integer[], lowest float8, half_life float8, near_duplicates integer, measure text)
RETURNS TABLE (key text, title text, score real, sim2 integer, shared_terms text[], collection text,
               id integer, url text, published date, near_duplicate boolean, rank integer)
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET jit = off SET enable_bitmapscan = off SET enable_mergejoin = off
SET work_mem = '1GB' AS $$
DECLARE
    most_examples CONSTANT integer := 1000;
    given CONSTANT integer := cardinality(liked || unliked) + cardinality(liked_texts || unliked_texts);
    complaint CONSTANT text := CASE
        WHEN k < 0 THEN 'k must not be negative'
        WHEN near_duplicates < 0 THEN 'near_duplicates must not be negative'
        WHEN half_life < 0.001 THEN 'half_life must be a positive number of days'
        WHEN given > most_examples THEN 'a query takes at most 1,000 examples'
        WHEN given > 1 AND measure <> 'score' THEN 'only the measure score takes several examples'
        WHEN measure <> ALL(indexer_private.measures()) THEN format(
            'unknown measure %L; choose from %s', measure, array_to_string(indexer_private.measures(), ', ')) END;
    min_score CONSTANT real := greatest(least(coalesce(lowest, 0), 1e30), 0)::numeric(40, 9);
    is_filtered CONSTANT boolean :=
        num_nonnulls(within_collection, language, published_from, published_to, metadata, ids) > 0;
    is_reranked CONSTANT boolean := half_life IS NOT NULL OR (measure LIKE 'tfidf%') IS TRUE;
    wanted bigint := CASE WHEN is_reranked THEN greatest(5 * k::bigint, CASE WHEN measure LIKE 'tfidf%' THEN 200 ELSE 50 END)
                          ELSE k END;
    examples integer[];
    origin integer;  -- The leader of the one document that is asked about.
    excluded integer[];
    twin integer;  -- The document that has exactly the one text that is asked about.
    own_leader integer;
    own_copies integer[] := '{}';  -- They come first, whatever else scores 1.
    term_ids bigint[];
    weights float8[];
    counts integer[];
    marks integer[];
    size CONSTANT integer := indexer_private.archive_size();
    takes_stored boolean;
    -- The pool: each candidate's leader, the member that shows, its score and the measure's value.
    leaders integer[];
    members integer[];
    scores real[];
    results real[];
    is_all boolean;
    choice record;
    chosen integer[];
BEGIN
    IF complaint IS NOT NULL THEN
        RAISE EXCEPTION '%', complaint USING ERRCODE = 'invalid_parameter_value';
    ELSIF k IS NULL OR k = 0 OR cardinality(liked) + cardinality(liked_texts) = 0 THEN
        RETURN;
    END IF;
    measure := coalesce(measure, 'score');

    examples := ARRAY(SELECT d.leader FROM indexer_private.with_leaders(liked) d);
    excluded := examples || unliked || ARRAY(
        SELECT r.other_id FROM indexer_private.rejected_pairs r WHERE r.document_id = ANY(examples));
    IF given = 1 AND liked <> '{}' THEN
        origin := examples[1];
        own_leader := (SELECT leader_id FROM indexer_private.copies WHERE leader_id = origin LIMIT 1);
    ELSIF given = 1 AND measure = 'score' THEN
        twin := indexer_private.same_text(liked_texts[1]);
        own_leader := coalesce((SELECT leader_id FROM indexer_private.copies WHERE document_id = twin), twin);
        excluded := array_remove(ARRAY[own_leader], NULL);
    END IF;
    IF own_leader IS NOT NULL THEN
        own_copies := ARRAY(
            SELECT d.id FROM indexer_private.passing(within_collection, language, published_from, published_to, metadata) d
            WHERE d.id = ANY(own_leader || ARRAY(SELECT document_id FROM indexer_private.copies WHERE leader_id = own_leader))
              AND d.id <> ALL(liked) AND (ids IS NULL OR d.id IN (SELECT unnest(ids)))
              -- An edit can make copies of a rejected pair.
              AND d.id NOT IN (SELECT f.other_id FROM indexer_private.pair_feedback f
                               WHERE f.document_id = liked[1] AND NOT f.accepted)
            ORDER BY d.id IS DISTINCT FROM twin, d.key COLLATE "C", d.id
            LIMIT CASE WHEN twin IS NULL THEN wanted ELSE 1 END);
    END IF;

    -- The stored neighbours are the first pool. Each later one makes room for the repeats seen so far.
    takes_stored := origin IS NOT NULL AND measure = 'score' AND NOT is_reranked;
    LOOP
        IF NOT takes_stored AND term_ids IS NULL THEN
            SELECT * INTO term_ids, weights, counts, marks
            FROM indexer_private.query_vector(liked, liked_texts, unliked, unliked_texts, text_language);
        END IF;
        IF takes_stored THEN
            SELECT l.neighbour_ids, l.scores INTO leaders, scores
            FROM indexer_private.neighbours l WHERE l.document_id = origin;
            IF leaders && excluded THEN
                SELECT array_agg(n.id), array_agg(n.score) INTO leaders, scores
                FROM unnest(leaders, scores) n (id, score) WHERE n.id <> ALL(excluded);
            END IF;
            members := leaders;
            is_all := scores[cardinality(scores)] < min_score;
            IF is_filtered THEN
                SELECT array_agg(s.leader), array_agg(s.id), array_agg(scores[s.place])
                INTO leaders, members, scores
                FROM indexer_private.stand_ins(
                    leaders, NULL, within_collection, language, published_from, published_to, metadata, ids) s;
            END IF;
        ELSIF measure = 'score' OR measure LIKE 'tfidf%' THEN
            SELECT array_agg(s.id), array_agg(s.score) INTO members, scores
            FROM indexer_private.search(
                term_ids, weights, least(wanted, 2147483647)::integer, excluded, origin,
                within_collection, language, published_from, published_to, metadata, ids) s;
            leaders := ARRAY(SELECT d.leader FROM indexer_private.with_leaders(members) d);
            is_all := cardinality(leaders) < wanted;
        ELSE
            SELECT * INTO leaders, members FROM indexer_private.search_descriptors(
                measure, term_ids, marks, wanted, excluded,
                within_collection, language, published_from, published_to, metadata, ids);
            scores := ARRAY(
                SELECT coalesce(s.score, 0) FROM unnest(leaders) WITH ORDINALITY l (id, place)
                LEFT JOIN indexer_private.scored(term_ids, weights, leaders, origin) s USING (id)
                ORDER BY l.place);
            is_all := cardinality(leaders) < wanted;
        END IF;
        leaders := array_fill(own_leader, ARRAY[cardinality(own_copies)]) || leaders;
        members := own_copies || members;
        scores := array_fill(1::real, ARRAY[cardinality(own_copies)]) || scores;
        results := scores;
        IF measure <> 'score' THEN
            results := ARRAY(
                SELECT coalesce(m.value, 0) FROM unnest(leaders) WITH ORDINALITY l (id, place)
                LEFT JOIN indexer_private.measured(measure, term_ids, counts, marks, leaders) m USING (id)
                ORDER BY l.place);
        END IF;
        choice := indexer_private.choose(
            examples, leaders, members, scores, results, k, min_score, half_life, near_duplicates);
        EXIT WHEN choice.is_full OR is_all OR min_score > ANY(results[cardinality(own_copies) + 1:]);
        wanted := wanted + 2 * choice.repeats + (NOT takes_stored)::integer;
        takes_stored := false;
    END LOOP;

    chosen := ARRAY(SELECT leaders[place] FROM unnest(choice.places) place);
    RETURN QUERY
    WITH common AS MATERIALIZED (
        SELECT * FROM indexer_private.in_common(
            origin, term_ids, weights, marks, chosen, size)
    )
    SELECT d.key COLLATE "default", d.title, results[p.place], coalesce(common.sim2, 0)::integer,
           coalesce(common.shared_terms, '{}'),
           (SELECT c.name COLLATE "default" FROM indexer_private.collections c WHERE c.id = d.collection_id),
           d.id, d.url, d.published, p.is_near, p.turn::integer
    FROM unnest(choice.places, choice.are_near) WITH ORDINALITY p (place, is_near, turn)
    CROSS JOIN LATERAL (SELECT d.id, d.key, d.title, d.collection_id, d.url, d.published
                        FROM indexer_private.documents d WHERE d.id = members[p.place] OFFSET 0) d
    LEFT JOIN common ON common.leader = leaders[p.place]
    ORDER BY p.turn;
END
$$;

REVOKE ALL ON FUNCTION
    indexer_private.query_vector, indexer_private.freshness, indexer_private.choose,
    indexer_private.in_common, indexer_private.answer
FROM PUBLIC;
