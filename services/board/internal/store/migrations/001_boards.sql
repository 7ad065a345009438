-- +goose Up
CREATE SCHEMA IF NOT EXISTS board;

CREATE TABLE board.tenants (
    id          uuid PRIMARY KEY,
    key         text COLLATE "C" NOT NULL UNIQUE,
    -- The operator's own tenant, whose owners may create others.
    first       boolean NOT NULL,
    create_time timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX tenants_one_first ON board.tenants (first) WHERE first;

CREATE TABLE board.tokens (
    tenant_id   uuid NOT NULL REFERENCES board.tenants,
    id          uuid NOT NULL,
    hash        bytea NOT NULL UNIQUE,
    name        text NOT NULL,
    role        integer NOT NULL,
    -- The outside agent that it acts as, if any.
    agent       text NOT NULL,
    create_time timestamptz NOT NULL DEFAULT now(),
    revoke_time timestamptz,
    PRIMARY KEY (tenant_id, id)
);

-- What a tenant's boards share.
CREATE TABLE board.catalog (
    tenant_id uuid NOT NULL REFERENCES board.tenants,
    kind      text COLLATE "C" NOT NULL CHECK (kind IN ('agent', 'capability', 'label')),
    key       text COLLATE "C" NOT NULL,
    data      bytea NOT NULL,
    PRIMARY KEY (tenant_id, kind, key)
);

-- An agent's tokens end with it, so that a later one of the same name does not inherit them.
-- +goose StatementBegin
CREATE FUNCTION board.revoke_tokens() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE board.tokens SET revoke_time = now() WHERE tenant_id = OLD.tenant_id AND agent = OLD.key AND revoke_time IS NULL;
    RETURN NULL;
END
$$;
-- +goose StatementEnd
CREATE TRIGGER agent_removed AFTER DELETE ON board.catalog
    FOR EACH ROW WHEN (OLD.kind = 'agent') EXECUTE FUNCTION board.revoke_tokens();

CREATE TABLE board.hosts (
    tenant_id   uuid NOT NULL REFERENCES board.tenants,
    name        text COLLATE "C" NOT NULL,
    session     text NOT NULL,
    capacity    integer NOT NULL,
    problem     bytea NOT NULL,
    confinement text NOT NULL,
    -- Providers, with spaces between.
    forges      text NOT NULL,
    expire_time timestamptz NOT NULL,
    PRIMARY KEY (tenant_id, name)
);

-- A board's row is the lock for every write to the board.
CREATE TABLE board.boards (
    tenant_id  uuid NOT NULL REFERENCES board.tenants,
    key        text COLLATE "C" NOT NULL,
    data       bytea NOT NULL,
    -- Whether the runner starts cards.
    starting   boolean NOT NULL DEFAULT false,
    -- When its base is next to be merged into its target, in Unix seconds, or zero.
    follow_at  bigint NOT NULL DEFAULT 0,
    sequence   bigint NOT NULL DEFAULT 0,
    cards_made bigint NOT NULL DEFAULT 0,
    PRIMARY KEY (tenant_id, key)
);

CREATE TABLE board.cards (
    tenant_id  uuid NOT NULL,
    board      text COLLATE "C" NOT NULL,
    key        text COLLATE "C" NOT NULL,
    data       bytea NOT NULL,
    column_key text COLLATE "C" NOT NULL,
    state      integer NOT NULL,
    -- What the card needs next: a rules.Step.
    step       text COLLATE "C" NOT NULL,
    -- Its globs, as a JSON array.
    areas      text NOT NULL,
    -- The ids of its labels, each between spaces.
    labels     text NOT NULL,
    archived   boolean NOT NULL,
    -- The agent that its next run must have, if any.
    agent      text NOT NULL,
    -- When it was delivered, in microseconds since 1970, or zero.
    delivered  bigint NOT NULL,
    -- Whether it counts against its column's WIP limit.
    counted    boolean NOT NULL,
    -- Whether it may belong in the inbox.
    person     boolean NOT NULL,
    -- Cards are ordered by rank, which is 0 for urgent ones, and then by position.
    rank       integer NOT NULL,
    position   bigint NOT NULL,
    -- How many of its links are not met. The triggers on links keep it.
    unmet      integer NOT NULL DEFAULT 0 CHECK (unmet >= 0),
    PRIMARY KEY (tenant_id, board, key),
    FOREIGN KEY (tenant_id, board) REFERENCES board.boards
);
-- Every position is above zero. The condition keeps a look-up by key from being planned on this index,
-- which reads a whole board and looks as cheap while the statistics know nothing of that board.
CREATE INDEX cards_in_order ON board.cards (tenant_id, board, rank, position) WHERE position > 0;
CREATE INDEX cards_ready ON board.cards (tenant_id, board, rank, position) WHERE step = 'run' AND unmet = 0;
CREATE INDEX cards_active ON board.cards (tenant_id, board, rank, position)
    WHERE step IN ('running', 'outside', 'cited', 'landing', 'settle', 'look') OR (step IN ('recheck', 'judge', 'land') AND unmet = 0);
CREATE INDEX cards_advancing ON board.cards (tenant_id, board, column_key, rank, position) WHERE step = 'advance' AND unmet = 0;
CREATE INDEX cards_delivered ON board.cards (tenant_id, board, delivered) WHERE delivered > 0;
CREATE INDEX cards_counted ON board.cards (tenant_id, board, column_key) WHERE counted;
CREATE INDEX cards_for_people ON board.cards (tenant_id, board, key) WHERE person;

CREATE TABLE board.comments (
    tenant_id uuid NOT NULL,
    board     text COLLATE "C" NOT NULL,
    card      text COLLATE "C" NOT NULL,
    number    bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    data      bytea NOT NULL,
    PRIMARY KEY (tenant_id, board, card, number),
    FOREIGN KEY (tenant_id, board, card) REFERENCES board.cards
);

-- The waits-for graph: a card waits for its blockers, and a parent for its children.
CREATE TABLE board.links (
    tenant_id uuid NOT NULL,
    board     text COLLATE "C" NOT NULL,
    waiter    text COLLATE "C" NOT NULL,
    blocker   text COLLATE "C" NOT NULL,
    child     boolean NOT NULL,
    met       boolean NOT NULL,
    PRIMARY KEY (tenant_id, board, waiter, blocker, child),
    FOREIGN KEY (tenant_id, board, waiter) REFERENCES board.cards,
    FOREIGN KEY (tenant_id, board, blocker) REFERENCES board.cards,
    CHECK (waiter <> blocker)
);
CREATE INDEX links_by_blocker ON board.links (tenant_id, board, blocker);

-- +goose StatementBegin
CREATE FUNCTION board.count_unmet() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE board.cards SET unmet = unmet + counted.links * TG_ARGV[0]::integer
    FROM (SELECT tenant_id, board, waiter, count(*) AS links FROM changed WHERE NOT met GROUP BY 1, 2, 3) counted
    WHERE (cards.tenant_id, cards.board, cards.key) = (counted.tenant_id, counted.board, counted.waiter);
    RETURN NULL;
END
$$;
-- +goose StatementEnd
CREATE TRIGGER added AFTER INSERT ON board.links REFERENCING NEW TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION board.count_unmet('1');
CREATE TRIGGER removed AFTER DELETE ON board.links REFERENCING OLD TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION board.count_unmet('-1');
CREATE TRIGGER changed_from AFTER UPDATE ON board.links REFERENCING OLD TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION board.count_unmet('-1');
CREATE TRIGGER changed_to AFTER UPDATE ON board.links REFERENCING NEW TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION board.count_unmet('1');

CREATE TABLE board.runs (
    tenant_id uuid NOT NULL,
    id        uuid NOT NULL,
    board     text COLLATE "C" NOT NULL,
    -- A scout has none.
    card      text COLLATE "C",
    number    bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    data      bytea NOT NULL,
    contract  bytea NOT NULL,
    agent     text COLLATE "C" NOT NULL,
    -- Which of its agent's slots it holds, from 1; 0 if the agent has no ceiling.
    slot      integer NOT NULL,
    live      boolean NOT NULL DEFAULT true,
    -- Ids are random, and no other index could be mistaken for this one.
    PRIMARY KEY (id),
    FOREIGN KEY (tenant_id, board, card) REFERENCES board.cards
);
CREATE UNIQUE INDEX runs_one_live_per_card ON board.runs (tenant_id, board, card) WHERE live;
CREATE UNIQUE INDEX runs_one_live_per_slot ON board.runs (tenant_id, agent, slot) WHERE live AND slot > 0;
CREATE INDEX runs_of_board ON board.runs (tenant_id, board, number);
CREATE INDEX runs_of_card ON board.runs (tenant_id, board, card, number);

-- Live assignments only.
CREATE TABLE board.assignments (
    tenant_id uuid NOT NULL,
    id        uuid NOT NULL,
    board     text COLLATE "C" NOT NULL,
    card      text COLLATE "C",
    -- A lane host, or agent/NAME for an outside agent.
    host      text COLLATE "C" NOT NULL,
    run       boolean NOT NULL,
    -- For a landing, its repository and branch; otherwise empty.
    target    text NOT NULL,
    -- Zero while nobody owes a heartbeat.
    lease_ms  bigint NOT NULL,
    stop      boolean NOT NULL DEFAULT false,
    data      bytea NOT NULL,
    PRIMARY KEY (id),
    FOREIGN KEY (tenant_id, board, card) REFERENCES board.cards
);
CREATE INDEX assignments_of_host ON board.assignments (tenant_id, host);
CREATE UNIQUE INDEX assignments_one_per_target ON board.assignments (tenant_id, target) WHERE target <> '';

-- Permits that git has yet to settle. They outlive the assignments that asked for them.
CREATE TABLE board.permits (
    tenant_id uuid NOT NULL,
    target    text NOT NULL,
    board     text COLLATE "C" NOT NULL,
    card      text COLLATE "C" NOT NULL,
    PRIMARY KEY (tenant_id, target),
    FOREIGN KEY (tenant_id, board, card) REFERENCES board.cards
);

CREATE TABLE board.waves (
    tenant_id uuid NOT NULL,
    board     text COLLATE "C" NOT NULL,
    key       text COLLATE "C" NOT NULL,
    data      bytea NOT NULL,
    open      boolean NOT NULL,
    PRIMARY KEY (tenant_id, board, key),
    FOREIGN KEY (tenant_id, board) REFERENCES board.boards
);
CREATE INDEX waves_open ON board.waves (tenant_id, board, key) WHERE open;

CREATE TABLE board.events (
    tenant_id uuid NOT NULL,
    board     text COLLATE "C" NOT NULL,
    sequence  bigint NOT NULL,
    data      bytea NOT NULL,
    PRIMARY KEY (tenant_id, board, sequence)
);

-- Requests that have been carried out, each with the keys of the cards that it made, between spaces.
CREATE TABLE board.requests (
    tenant_id   uuid NOT NULL,
    board       text COLLATE "C" NOT NULL,
    id          bytea NOT NULL,
    cards       text NOT NULL,
    create_time timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (tenant_id, board, id)
);

-- What a plan last said of a board, a card or an entry of the catalog: the base against which the next plan is merged.
CREATE TABLE board.applied (
    tenant_id uuid NOT NULL,
    board     text COLLATE "C" NOT NULL,
    kind      text COLLATE "C" NOT NULL,
    key       text COLLATE "C" NOT NULL,
    data      bytea NOT NULL,
    PRIMARY KEY (tenant_id, board, kind, key),
    FOREIGN KEY (tenant_id, board) REFERENCES board.boards
);
