-- Format 2 of OUTPUT.journal. `about` and `drafts` are as in format 1, so each release can name the other's format.
CREATE TABLE IF NOT EXISTS about (format INTEGER, target TEXT);
-- What the model answered, by all that decides a draft.
CREATE TABLE IF NOT EXISTS drafts (id TEXT PRIMARY KEY, result TEXT NOT NULL);
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- `stamp` changes with the input, and is NULL once the input lacks the file. `version` rises with each change to a unit.
CREATE TABLE files (name TEXT PRIMARY KEY, stamp TEXT, version INTEGER NOT NULL DEFAULT 0, facts TEXT) WITHOUT ROWID;

-- `name` is NULL where it equals `key`, and `given` where it equals `text`. `more` is JSON, for what few units have.
CREATE TABLE units (
    id INTEGER PRIMARY KEY, file TEXT, position INTEGER, key TEXT, name TEXT, context TEXT,
    source TEXT, fingerprint INTEGER, given TEXT, given_as TEXT, skip TEXT,
    state TEXT, text TEXT, origin TEXT, revision INTEGER, written_at INTEGER,
    flags TEXT NOT NULL, doubt REAL, more TEXT
);
CREATE INDEX units_in_order ON units (file, position);
CREATE INDEX units_by_source ON units (fingerprint);
CREATE INDEX units_by_doubt ON units (doubt DESC, file, position) WHERE doubt IS NOT NULL;

CREATE TABLE history (
    unit INTEGER, revision INTEGER, event TEXT, origin TEXT, text TEXT, detail TEXT,
    time INTEGER DEFAULT (strftime('%s', 'now')), PRIMARY KEY (unit, revision)
) WITHOUT ROWID;
CREATE TRIGGER history_is_not_changed BEFORE UPDATE ON history BEGIN SELECT RAISE(ABORT, 'history only grows'); END;
CREATE TRIGGER history_is_not_deleted BEFORE DELETE ON history BEGIN SELECT RAISE(ABORT, 'history only grows'); END;

-- `is_own` terms were added to the project. The others are those that the last run was given.
CREATE TABLE terms (source TEXT, is_own INTEGER, term TEXT);

-- Each output file as last written or read. A pending one is about to take the other's place.
CREATE TABLE snapshots (
    file TEXT, is_pending INTEGER, digest TEXT, version INTEGER, stamp TEXT, reader TEXT, content BLOB, places BLOB,
    PRIMARY KEY (file, is_pending)
);
-- For each of the latest versions of the input, the output as last written and as a person last saved it.
CREATE TABLE earlier_snapshots (
    file TEXT, stamp TEXT, is_saved INTEGER, reader TEXT, content BLOB, places BLOB, PRIMARY KEY (file, stamp, is_saved)
);

-- What `corpus` reads, to keep an output's drafts out of training data.
CREATE VIEW unreviewed AS
SELECT source, text FROM units WHERE state IN ('draft', 'unreviewed', 'stale') AND position IS NOT NULL
EXCEPT SELECT source, text FROM units WHERE state IN ('translated', 'edited', 'approved')
AND fingerprint IN (SELECT fingerprint FROM units WHERE doubt IS NOT NULL);
