-- The analysis of a text that is not in the archive. It follows indexer/text/ and
-- indexer/similarity/descriptors.py, and tests compare the two. Nothing here asks the locale what
-- a letter is: the table `alphabets` says so.

-- A text's passages in order, each as its words with a space between them.
CREATE FUNCTION indexer_private.passages(content text)
RETURNS text[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    max_word_bytes CONSTANT integer := 120;
    vowel CONSTANT text := '[AEHIOUYÁÉÍÓÚÀÈÌÒÙÂÊÎÔÛÅÏÖŒaehiouyáéíóúàèìòùâêîôûåïöœ]';
    joiners CONSTANT text := '’·\u05f3\u05f4';  -- Those beyond ASCII.
    hebrew CONSTANT text := '[\u05d0-\u05f2]';
    seen record;
    accents text;
    letter text;
    digit text;
    elided text;
    part text;
BEGIN
    -- Patterns name only the characters at hand, since all of Unicode is slow to compile.
    WITH a AS MATERIALIZED (
        SELECT letters + '{}' AS letters, digits + '{}' AS digits, marks + '{}' AS marks, stops
        FROM indexer_private.alphabets LIMIT 1)
    SELECT string_agg(c, '') FILTER (WHERE a.digits @> ascii(c)) AS digits,
           string_agg(c, '') FILTER (WHERE a.marks @> ascii(c)) AS marks,
           string_agg(c, '') FILTER (WHERE a.stops @> ascii(c)) AS stops,
           string_agg(c, '') FILTER (
               WHERE NOT (a.letters @> ascii(c) OR a.digits @> ascii(c) OR a.marks @> ascii(c))) AS others
    INTO seen
    FROM a, (SELECT DISTINCT c COLLATE "C"
             FROM string_to_table(
                 regexp_replace(content COLLATE "C", '[\x01-\x7f' || joiners || ']+', '', 'g'), NULL) c) _;
    IF seen.stops IS NOT NULL THEN
        content := regexp_replace(content COLLATE "C", '[' || seen.stops || ']', '!', 'g');
    END IF;
    IF seen.others IS NOT NULL THEN
        content := regexp_replace(content COLLATE "C", '[' || seen.others || ']', ' ', 'g');
    END IF;

    accents := coalesce('[' || seen.marks || ']*', '');
    letter := format('[^\x01-@[-`{-\x7f%s%s%s]%s', joiners, seen.digits, seen.marks, accents);
    digit := format('[0-9%s]%s', seen.digits, accents);
    elided := format('(?:%s|%s){1,2}', letter, digit);
    IF content COLLATE "C" ~ hebrew THEN
        letter := format('(?:(?:%1$s%2$s")+%1$s%2$s|%3$s)', hebrew, accents, letter);
    END IF;
    part := format('(?:%1$s(?:[''.:%3$s]%1$s)*|%2$s(?:[''’.,]%2$s)*)', letter, digit, joiners);
    RETURN ARRAY(
        SELECT btrim(passage)
        FROM string_to_table((
            SELECT string_agg(CASE WHEN token[1] IN ('.', '?', E'\n') THEN '!' ELSE token[1] END, ' ')
            FROM regexp_matches(content COLLATE "C", format(
                '(?!%1$s[''’]%2$s)%3$s(?:_?%3$s)*|%1$s|[.!?\n]', elided, vowel, part), 'g') token
            WHERE octet_length(token[1]) <= max_word_bytes), '!') passage
        WHERE btrim(passage) <> '');
END
$$;

-- The words of the passages that do not stand in a long enough run of boilerplate.
CREATE FUNCTION indexer_private.without_boilerplate(passages text[])
RETURNS text[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    min_run_words CONSTANT integer := 6;
BEGIN
    RETURN (
        WITH marked AS MATERIALIZED (
            SELECT p.passage, p.place,
                   (SELECT true FROM indexer_private.boilerplate b WHERE b.passage = p.pattern) IS NOT NULL AS is_repeated
            -- Made beforehand, or a scan of a short table would make the pattern anew for each row.
            FROM (SELECT *, substr(regexp_replace(' ' || passage, ' [0-9][^ ]*', ' #', 'g'), 2) AS pattern
                  FROM unnest(passages) WITH ORDINALITY p (passage, place) OFFSET 0) p
        ), runs AS (
            SELECT is_repeated, min(place) AS place, string_agg(passage, ' ' ORDER BY place) AS words
            FROM (SELECT *, count(*) FILTER (WHERE NOT is_repeated) OVER (ORDER BY place) AS run
                  FROM marked) _
            GROUP BY run, is_repeated
        )
        SELECT string_to_array(string_agg(words, ' ' ORDER BY place), ' ') FROM runs
        WHERE NOT is_repeated OR cardinality(string_to_array(words, ' ')) < min_run_words);
END
$$;

-- The lexicon's forms of some words: "Größe" is listed as "grösse".
CREATE FUNCTION indexer_private.folded(words text[], code text)
RETURNS text[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    lines text COLLATE "C" := array_to_string(words, E'\n');
    changes jsonb := (SELECT foldings #> '{}' FROM indexer_private.alphabets WHERE language = code);
    old text;
BEGIN
    lines := normalize(replace(replace(lines, U&'\00ad', ''), U&'\2060', ''), NFC);
    -- Of ASCII, only the Turkish I does not fold as `lower` has it.
    FOR old IN SELECT DISTINCT c FROM string_to_table(regexp_replace(lines, '[\x01-HJ-\x7f]+', '', 'g'), NULL) c
               WHERE changes ? c LOOP
        lines := replace(lines, old, changes ->> old);
    END LOOP;
    RETURN string_to_array(lower(lines), E'\n');
END
$$;

-- The given language or else, of the archive's, the one that makes the first words likeliest.
CREATE FUNCTION indexer_private.text_language(words text[], given text)
RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    sample CONSTANT integer := 40;
    rarest CONSTANT double precision := 1e-8;
    loaded text[] := ARRAY(SELECT language FROM indexer_private.alphabets
                           JOIN indexer_private.lexicons USING (language) ORDER BY 1);
    used text[];
BEGIN
    IF given IS NOT NULL THEN
        IF given <> ALL (loaded) THEN
            RAISE EXCEPTION 'no lexicon is loaded for the language %; choose from: %',
                quote_literal(left(given, 60)), array_to_string(loaded, ', ')
                USING ERRCODE = 'invalid_parameter_value';
        END IF;
        RETURN given;
    END IF;
    used := ARRAY(
        SELECT code FROM unnest(loaded) code
        WHERE cardinality(loaded) = 1 OR EXISTS (
            SELECT FROM indexer_private.collections c, LATERAL (
                SELECT FROM indexer_private.documents d
                WHERE d.collection_id = c.id AND d.language = code LIMIT 1) _));
    IF cardinality(used) <= 1 THEN
        RETURN used[1];
    END IF;
    words := ARRAY(SELECT DISTINCT word FROM unnest(words[:10 * sample]) word
                   WHERE word !~ '^[0-9]' LIMIT sample);
    RETURN (
        SELECT code FROM unnest(used) code
        ORDER BY (SELECT sum((SELECT ln(greatest(f.frequency / rarest, 1)) FROM indexer_private.forms f
                              WHERE f.form = word COLLATE "C" AND f.language = code))
                  FROM unnest(indexer_private.folded(words, code)) word) DESC NULLS LAST,
                 EXISTS (SELECT FROM indexer_private.collections WHERE main_language = code) DESC, code
        LIMIT 1);
END
$$;

-- The document whose body this text is, perhaps below a line with its title; or null. A short body
-- without its title may be anybody's words, as in indexer/stages/duplicates.py.
CREATE FUNCTION indexer_private.same_text(content text)
RETURNS integer LANGUAGE plpgsql STABLE AS $$
DECLARE
    min_body_bytes CONSTANT integer := 80;
    blanks CONSTANT text := E' \t\r\n';
    first_line CONSTANT text := split_part(content COLLATE "C", E'\n', 1);
BEGIN
    RETURN (
        SELECT d.id
        FROM (VALUES (NULL, content), (btrim(first_line, blanks), substr(content, length(first_line) + 2)))
                 t (title, rest),
             LATERAL (SELECT rest UNION SELECT btrim(rest, blanks)) b (body),
             LATERAL (SELECT id, key, title, body FROM indexer_private.documents
                      WHERE octet_length(body) = octet_length(b.body) OFFSET 0) d
        WHERE coalesce(d.title = t.title COLLATE "C", octet_length(b.body) >= min_body_bytes)
          AND d.body = b.body COLLATE "C"
        ORDER BY t.title IS NULL, d.key, d.id LIMIT 1);
END
$$;

-- The vector that a document with this body and no title would have, with unit weights. The text
-- of an indexed document gets that document's, which its title and its template have shaped too.
-- There is no stemmer here. So a word that neither the lexicon nor the archive has in this form is
-- a term of its own, which matches nothing but counts in the vector's length.
CREATE FUNCTION indexer_private.text_vector(text text, language text DEFAULT NULL)
RETURNS TABLE (term_id bigint, weight double precision, count integer, mark integer)
LANGUAGE plpgsql STABLE ROWS 100
SET plan_cache_mode = force_generic_plan SET jit = off SET enable_bitmapscan = off AS $$
#variable_conflict use_column
DECLARE
    max_characters CONSTANT integer := 1000000;
    min_vector_class CONSTANT integer := 1;
    max_count CONSTANT integer := 255;
    describes CONSTANT integer := 128;
    number_probability CONSTANT double precision := 1e-4;
    words text[];
    counts integer[];
    word_count integer;
    code text;
    lexicon record;
    stored record;
BEGIN
    IF length($1) > max_characters THEN
        RAISE EXCEPTION 'the text has % characters, and the limit is %; give a part of it',
            length($1), max_characters USING ERRCODE = 'invalid_parameter_value';
    END IF;
    RETURN QUERY
    SELECT v.* FROM indexer_private.same_text($1) own
    JOIN indexer_private.documents d ON d.id = own AND d.language = coalesce($2, d.language)
    CROSS JOIN indexer_private.document_vector(d.id) v;
    IF FOUND THEN
        RETURN;
    END IF;
    words := indexer_private.without_boilerplate(indexer_private.passages($1));
    word_count := cardinality(words);
    code := indexer_private.text_language(words, $2);
    IF words IS NULL OR code IS NULL THEN
        RETURN;
    END IF;
    SELECT scale[1] AS corpus_words, scale[2] AS unlisted_probability, scale[3] AS unlisted_sightings,
           stop_term_ids
    INTO lexicon FROM indexer_private.lexicons JOIN indexer_private.alphabets USING (language)
    WHERE language = code;
    SELECT (value #>> '{settings,min_class}')::integer AS min_class,
           (value #>> '{settings,min_count}')::integer AS min_count,
           indexer_private.archive_size() AS archive_size
    INTO stored FROM indexer_private.state;
    SELECT array_agg(word), array_agg(n) INTO words, counts
    FROM (SELECT word COLLATE "C", count(*) AS n FROM unnest(words) word GROUP BY 1) _;
    words := indexer_private.folded(words, code);

    RETURN QUERY
    WITH listed AS MATERIALIZED (
        SELECT w.form COLLATE "C", w.n,
               (SELECT f.term FROM indexer_private.forms f
                WHERE f.form = w.form COLLATE "C" AND f.language = code) AS term
        FROM unnest(words, counts) w (form, n)
    ), resolved AS MATERIALIZED (
        SELECT form, n, term, coalesce(
                   (SELECT t.id FROM indexer_private.terms t WHERE t.term = l.term),
                   (SELECT s.term_id FROM indexer_private.spellings s
                    WHERE s.form = l.form AND s.form <> '' ORDER BY s.language <> code, s.language LIMIT 1),
                   (SELECT t.id FROM indexer_private.terms t WHERE t.term = l.form),
                   hashtextextended(form, 0)) AS id
        FROM listed l
    ), counted AS MATERIALIZED (
        SELECT id, n, is_number, (
                   SELECT nullif(sum(f.frequency), 0) FROM indexer_private.forms f
                   WHERE f.language = code AND f.term = coalesce(
                       c.term, (SELECT t.term FROM indexer_private.terms t WHERE t.id = c.id))) AS listed
        FROM (SELECT id, sum(n)::integer AS n, min(term) AS term,
                     bool_and(term IS NULL AND form ~ '^[0-9.,'']+(''s)?$') AS is_number
              FROM resolved GROUP BY id) c
        WHERE id NOT IN (SELECT unnest(lexicon.stop_term_ids))
    ), classed AS MATERIALIZED (
        -- A logarithm can round across a power of two.
        SELECT id, least(n, max_count) AS n, sightings, near - (2::float8 ^ near > ratio)::integer AS class
        FROM counted,
        LATERAL (SELECT n / (word_count * coalesce(
                            listed, CASE WHEN is_number THEN number_probability END,
                            lexicon.unlisted_probability)) AS ratio,
                        coalesce(round(listed * lexicon.corpus_words * 1e6) / 1e6,
                                 CASE WHEN is_number THEN 0 END, lexicon.unlisted_sightings) AS sightings) r,
        LATERAL (SELECT round(ln(ratio) / ln(2::float8))::integer AS near) _
    ), weighed AS MATERIALIZED (
        SELECT id, n, m.mark, indexer_private.strength(n, m.mark) * rarity AS weight
        FROM classed, indexer_private.rarity_of(id, stored.archive_size),
        LATERAL (SELECT class + describes * (class >= stored.min_class
                                             AND sightings >= stored.min_count)::integer AS mark) m
        WHERE class >= min_vector_class
    )
    SELECT id, coalesce(weight / nullif(sqrt(sum(weight * weight) OVER ()), 0), 0), n, mark FROM weighed;
END
$$;

REVOKE ALL ON FUNCTION
    indexer_private.passages, indexer_private.without_boilerplate, indexer_private.folded,
    indexer_private.text_language, indexer_private.same_text, indexer_private.text_vector
FROM PUBLIC;
