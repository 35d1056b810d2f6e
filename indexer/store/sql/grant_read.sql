CREATE PROCEDURE indexer.grant_read(role name)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE format(
        'GRANT USAGE ON SCHEMA indexer TO %1$I;
         GRANT SELECT ON ALL TABLES IN SCHEMA indexer TO %1$I;
         GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA indexer TO %1$I;
         ALTER DEFAULT PRIVILEGES IN SCHEMA indexer GRANT SELECT ON TABLES TO %1$I;
         ALTER DEFAULT PRIVILEGES IN SCHEMA indexer GRANT EXECUTE ON FUNCTIONS TO %1$I',
        role);
END
$$;
COMMENT ON PROCEDURE indexer.grant_read IS
    'Lets a role read every view and call every function, also those of later releases.';
REVOKE ALL ON PROCEDURE indexer.grant_read FROM PUBLIC;
