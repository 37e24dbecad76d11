package dev.redlock.store.jdbc;

/** Supplies the SQL cases with schemas. */
interface SchemaSource {
    /** See {@link DatabaseFixture#createSchema}. */
    TestSchema createSchema();
}
