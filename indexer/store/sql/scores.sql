-- The ranking's formulas, as indexer/similarity/ has them. Plain expressions, so they are inlined.

-- What a term's count and mark give it. Times its rarity, this is its weight before scaling.
-- A mark holds the class in its low six bits; 64 says "part of a template", 128 "a descriptor".
CREATE FUNCTION indexer_private.strength(count integer, mark integer)
RETURNS double precision LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT CASE WHEN mark & 64 <> 0 THEN 0
                WHEN count = 1 THEN (mark & 63)::float8 ^ 0.4  -- The common case, sooner.
                ELSE (mark & 63)::float8 ^ 0.4
                     * (1 + 0.75 * sqrt((mark & 63)::float8) * (cbrt(count::float8) - 1)) END
$$;

-- For a term that `documents` of `archive_size` had at the last refresh; null counts as one.
CREATE FUNCTION indexer_private.rarity(documents integer, archive_size integer)
RETURNS double precision LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT ln((greatest(archive_size, 1) + 1) / (coalesce(documents, 1) + 0.5::float8)) ^ 0.45
           * (1 - 0.8::float8 / coalesce(documents, 1))
$$;

-- A pair's score. `mention` is the greater of the two strengths in `mentions`, or 0.
CREATE FUNCTION indexer_private.score(cosine double precision, mention double precision)
RETURNS real LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT least(cosine + mention * sign(cosine) * least(0.3 + cosine, 0.9)
                          * greatest(indexer_private.near_duplicate_score() - cosine, 0), 1)::real
$$;

CREATE FUNCTION indexer_private.is_near_duplicate(score real)
RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT score >= indexer_private.near_duplicate_score()::real
$$;

REVOKE ALL ON FUNCTION
    indexer_private.strength, indexer_private.rarity, indexer_private.score,
    indexer_private.is_near_duplicate
FROM PUBLIC;
