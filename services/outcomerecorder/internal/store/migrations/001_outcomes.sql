-- +goose Up
CREATE SCHEMA IF NOT EXISTS recorder;

-- The primary key is what gives a run exactly one outcome.
CREATE TABLE recorder.outcomes (
    tenant_id uuid NOT NULL,
    run       uuid NOT NULL,
    board     text NOT NULL,
    -- A Judgement: the outcome, with all that the board is told of it.
    data      bytea NOT NULL,
    -- A Diff.
    diff      bytea NOT NULL,
    PRIMARY KEY (tenant_id, run)
);

-- Work that turned up after its run had been given up as lost. It is never delivered.
CREATE TABLE recorder.late_work (
    tenant_id uuid NOT NULL,
    run       uuid NOT NULL,
    ref       text NOT NULL,
    PRIMARY KEY (tenant_id, run),
    FOREIGN KEY (tenant_id, run) REFERENCES recorder.outcomes
);

CREATE TABLE recorder.landings (
    tenant_id  uuid NOT NULL,
    assignment uuid NOT NULL,
    board      text NOT NULL,
    -- A LandingObservation.
    data       bytea NOT NULL,
    PRIMARY KEY (tenant_id, assignment)
);

CREATE TABLE recorder.log_chunks (
    tenant_id  uuid NOT NULL,
    board      text NOT NULL,
    assignment uuid NOT NULL,
    -- The position just past its last byte, and that of its first.
    stop       bigint NOT NULL,
    start      bigint NOT NULL,
    data       bytea NOT NULL CHECK (stop = start + octet_length(data)),
    PRIMARY KEY (tenant_id, board, assignment, stop),
    UNIQUE (tenant_id, board, assignment, start)
);

CREATE TABLE recorder.activities (
    tenant_id uuid NOT NULL,
    run       uuid NOT NULL,
    number    bigint NOT NULL,
    -- How far the lane host had come, by its own count, once this was stored.
    stop      bigint NOT NULL,
    -- The id of the request that added it, if that had one.
    request   bytea NOT NULL,
    data      bytea NOT NULL,
    PRIMARY KEY (tenant_id, run, number)
);
CREATE INDEX activities_by_request ON recorder.activities (tenant_id, run, request) WHERE request <> '';
