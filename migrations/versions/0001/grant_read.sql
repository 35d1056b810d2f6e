CREATE PROCEDURE indexer.grant_read(role name)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    -- Later views will belong to the owner of today's, who need not be the caller.
    EXECUTE format(
        'GRANT USAGE ON SCHEMA indexer TO %1$I;
         GRANT SELECT ON ALL TABLES IN SCHEMA indexer TO %1$I;
         GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA indexer TO %1$I;
         ALTER DEFAULT PRIVILEGES FOR ROLE %2$s IN SCHEMA indexer GRANT SELECT ON TABLES TO %1$I;
         ALTER DEFAULT PRIVILEGES FOR ROLE %2$s IN SCHEMA indexer GRANT EXECUTE ON FUNCTIONS TO %1$I',
        role, (SELECT relowner::regrole FROM pg_class WHERE oid = 'indexer.format'::regclass));
END
$$;
COMMENT ON PROCEDURE indexer.grant_read IS
    'Lets a role read every view and call every function, also those of later releases.';
REVOKE ALL ON PROCEDURE indexer.grant_read FROM PUBLIC;
