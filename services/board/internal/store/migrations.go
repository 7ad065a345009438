// Package store is the board's schema and its named queries. A `data` column holds a message of the
// contracts in protobuf's binary form; the columns beside it are what queries and indexes need of it.
package store

import "embed"

// Migrations holds the schema's migrations.
//
//go:embed migrations
var Migrations embed.FS
