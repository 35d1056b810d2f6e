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

-- No title mention raises a score this high, so it stands for the cosine.
CREATE FUNCTION indexer_private.is_near_duplicate(score real)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$ SELECT score >= 0.9::real $$;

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
    ordered integer[];
    ordered_leaders integer[];
BEGIN
    SELECT array_agg(place), array_agg(leader) INTO ordered, ordered_leaders
    FROM (SELECT place, leader FROM unnest(leaders, members, results) WITH ORDINALITY p (leader, member, result, place)
          WHERE result >= min_score
          ORDER BY CASE WHEN half_life IS NULL THEN result
                        ELSE result * indexer_private.freshness(member, half_life) END DESC, place) p;
    WITH marked AS MATERIALIZED (
        SELECT place, turn,
               indexer_private.is_near_duplicate(scores[place]) OR EXISTS (
                   SELECT FROM indexer_private.neighbours l, unnest(l.neighbour_ids, l.scores) n (id, score)
                   WHERE l.document_id = leader AND indexer_private.is_near_duplicate(l.scores[1])
                     AND indexer_private.is_near_duplicate(n.score)
                     AND n.id = ANY(examples || ordered_leaders[:turn - 1])
                   OFFSET 0) AS is_near
        FROM unnest(ordered, ordered_leaders) WITH ORDINALITY p (place, leader, turn)
    ), chosen AS (
        SELECT * FROM (SELECT *, is_near AND count(*) FILTER (WHERE is_near) OVER (ORDER BY turn) > allowed AS is_spare
                       FROM marked) m
        WHERE NOT is_spare OR near_duplicates IS NULL ORDER BY is_spare, turn LIMIT k
    )
    SELECT array_agg(place ORDER BY turn), array_agg(is_near ORDER BY turn),
           count(*) FILTER (WHERE NOT is_spare) = k, (SELECT count(*) FROM marked WHERE is_near)
    INTO places, are_near, is_full, repeats FROM chosen;
END
$$;

-- What some leaders have in common with a query: sim2, and the terms that add most to the score.
CREATE FUNCTION indexer_private.in_common(
    term_ids bigint[], weights float8[], counts integer[], marks integer[], is_single boolean,
    leaders integer[])
RETURNS TABLE (leader integer, sim2 bigint, shared_terms text[]) LANGUAGE sql STABLE AS $$
    WITH asked AS MATERIALIZED (
        -- A single example's weights give its rarities away, up to a factor, and spare the look-ups.
        SELECT int8send(q.term_id) AS term, q.term_id, indexer_private.is_descriptor(q.mark) AS describes,
               q.weight * CASE WHEN is_single THEN q.weight / nullif(indexer_private.strength(q.count, q.mark), 0)
                               ELSE indexer_private.rarity(
                                   (SELECT documents FROM indexer_private.frequencies WHERE term_id = q.term_id),
                                   (SELECT indexer_private.archive_size())) END AS factor
        FROM unnest(term_ids, weights, counts, marks) q (term_id, weight, count, mark)
    ), shared AS (
        SELECT e.id, term_id, describes AND indexer_private.is_descriptor(e.mark) AS describes,
               (factor * indexer_private.strength(e.count, e.mark))::real AS part
        FROM indexer_private.entries(leaders) e JOIN asked USING (term)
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
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan SET jit = off SET enable_bitmapscan = off AS $$
DECLARE
    most_examples CONSTANT integer := 1000;
    given CONSTANT integer := cardinality(liked || unliked) + cardinality(liked_texts || unliked_texts);
    min_score CONSTANT real := greatest(least(coalesce(lowest, 0), 1e30), 0)::numeric(40, 9);
    is_filtered CONSTANT boolean :=
        num_nonnulls(within_collection, language, published_from, published_to, metadata, ids) > 0;
    is_reranked CONSTANT boolean := half_life IS NOT NULL OR measure LIKE 'tfidf%';
    wanted bigint := CASE WHEN is_reranked THEN greatest(5 * k::bigint, CASE WHEN measure LIKE 'tfidf%' THEN 200 ELSE 50 END)
                          ELSE k END;
    examples integer[];
    origin integer;  -- The leader of the one document that is asked about.
    excluded integer[];
    twin integer;  -- The document that has exactly the one text that is asked about.
    own_leader integer;
    own_copies integer[] := '{}';  -- They come first, whatever else scores 1.
    query record;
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
    PERFORM indexer_private.require(k >= 0, 'k must not be negative'),
            indexer_private.require(near_duplicates >= 0, 'near_duplicates must not be negative'),
            indexer_private.require(half_life >= 0.001, 'half_life must be a positive number of days'),
            indexer_private.require(given <= most_examples, 'a query takes at most 1,000 examples'),
            indexer_private.require(given <= 1 OR measure = 'score', 'only the measure score takes several examples');
    measure := coalesce(measure, 'score');
    IF measure <> ALL(indexer_private.measures()) THEN
        PERFORM indexer_private.require(false, format(
            'unknown measure %L; choose from %s', measure, array_to_string(indexer_private.measures(), ', ')));
    END IF;
    IF k IS NULL OR k = 0 OR cardinality(liked) + cardinality(liked_texts) = 0 THEN
        RETURN;
    END IF;

    SELECT coalesce(array_agg(d.leader), '{}') INTO examples FROM indexer_private.with_leaders(liked) d;
    excluded := examples || unliked;
    FOR place IN 1..cardinality(liked) LOOP
        excluded := excluded || indexer_private.rejected(liked[place]);
    END LOOP;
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
    query := indexer_private.query_vector(liked, liked_texts, unliked, unliked_texts, text_language);

    -- The stored neighbours are the first pool. Each later one makes room for the repeats seen so far.
    takes_stored := origin IS NOT NULL AND measure = 'score' AND NOT is_reranked;
    LOOP
        IF takes_stored THEN
            SELECT array_agg(n.id), array_agg(n.score) INTO leaders, scores
            FROM indexer_private.neighbours l, unnest(l.neighbour_ids, l.scores) n (id, score)
            WHERE l.document_id = origin AND n.id <> ALL(excluded);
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
                query.term_ids, query.weights, least(wanted, 2147483647)::integer, excluded, origin,
                within_collection, language, published_from, published_to, metadata, ids) s;
            leaders := ARRAY(SELECT d.leader FROM indexer_private.with_leaders(members) d);
            is_all := cardinality(leaders) < wanted;
        ELSE
            SELECT coalesce(array_agg(s.leader), '{}'), array_agg(s.id) INTO leaders, members
            FROM indexer_private.stand_ins(
                ARRAY(SELECT m.id FROM indexer_private.by_descriptors(measure, query.term_ids, query.marks, NULL) m
                      WHERE m.id <> ALL(excluded)
                      ORDER BY m.value DESC, (SELECT d.key FROM indexer_private.documents d WHERE d.id = m.id), m.id),
                wanted, within_collection, language, published_from, published_to, metadata, ids) s;
            scores := ARRAY(
                SELECT coalesce(s.score, 0) FROM unnest(leaders) WITH ORDINALITY l (id, place)
                LEFT JOIN indexer_private.scored(query.term_ids, query.weights, leaders, origin) s USING (id)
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
                LEFT JOIN indexer_private.measured(measure, query.term_ids, query.counts, query.marks, leaders) m USING (id)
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
            query.term_ids, query.weights, query.counts, query.marks, given = 1, chosen)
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

-- Refuses an argument. A null condition passes.
CREATE FUNCTION indexer_private.require(condition boolean, complaint text)
RETURNS void LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF NOT condition THEN
        RAISE EXCEPTION '%', complaint USING ERRCODE = 'invalid_parameter_value';
    END IF;
END
$$;

REVOKE ALL ON FUNCTION
    indexer_private.query_vector, indexer_private.is_near_duplicate, indexer_private.freshness,
    indexer_private.choose, indexer_private.in_common,
    indexer_private.answer, indexer_private.require
FROM PUBLIC;
