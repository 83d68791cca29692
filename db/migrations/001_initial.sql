-- Schema version 1. A released migration never changes: add the next one.
--
-- A run is a set of units (compiled files); a unit is a set of kernels and findings. Each of
-- these is stored once however many runs share it, under an id that is a hash of its content, so
-- that equal things have equal ids in every database. Line numbers are kept apart from the rest
-- of a kernel, so code that only moved costs one row of unit_kernels.
--
-- A `record` is the whole struct as JSON, deflated as in an SQLite archive: the sqlite3 shell
-- reads it with sqlar_uncompress(record, record_bytes). Its line numbers are positions, from 1,
-- in the `lines` beside it.

CREATE TABLE stored_runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    origins TEXT NOT NULL, -- a random name for each `check` that it came from: merging skips these
    time INTEGER NOT NULL,
    commit_hash TEXT, parent_hash TEXT, branch TEXT, subject TEXT,
    commit_time INTEGER, commit_rank INTEGER,
    dirty INTEGER, staged INTEGER NOT NULL, backfilled INTEGER NOT NULL,
    version TEXT, llvm_version TEXT, nvcc_version TEXT,
    options TEXT, scope TEXT, shard TEXT,
    gpus TEXT NOT NULL,
    custom_gpus TEXT, -- JSON
    suppressed INTEGER NOT NULL, baselined INTEGER NOT NULL
);

CREATE TABLE stored_units (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL, status TEXT NOT NULL, reason TEXT, flags TEXT,
    lines TEXT NOT NULL, record BLOB NOT NULL, record_bytes INTEGER NOT NULL
);

CREATE TABLE run_units (
    run_id INTEGER NOT NULL, unit_id INTEGER NOT NULL,
    PRIMARY KEY (run_id, unit_id)
) WITHOUT ROWID;
CREATE INDEX run_units_by_unit ON run_units (unit_id);

CREATE TABLE unit_kernels (
    unit_id INTEGER NOT NULL, position INTEGER NOT NULL, kernel_id INTEGER NOT NULL,
    line INTEGER, lines TEXT NOT NULL,
    PRIMARY KEY (unit_id, position)
) WITHOUT ROWID;
CREATE INDEX unit_kernels_by_kernel ON unit_kernels (kernel_id);

CREATE TABLE unit_skipped (
    unit_id INTEGER NOT NULL, position INTEGER NOT NULL,
    name TEXT, file TEXT, line INTEGER, reason TEXT,
    PRIMARY KEY (unit_id, position)
) WITHOUT ROWID;

-- A qualified name in one defining file. The definitions that one kernel has had, as it moved
-- from file to file, share a family_id: the id of the first of them to be stored.
CREATE TABLE definitions (
    id INTEGER PRIMARY KEY,
    family TEXT NOT NULL, file TEXT NOT NULL, family_id INTEGER NOT NULL
);
CREATE INDEX definitions_by_name ON definitions (family);
CREATE INDEX definitions_by_family ON definitions (family_id);

CREATE TABLE kernel_records (
    kernel_id INTEGER PRIMARY KEY, record BLOB NOT NULL, record_bytes INTEGER NOT NULL
);

CREATE TABLE kernel_figures (
    kernel_id INTEGER PRIMARY KEY,
    name TEXT NOT NULL, template_arguments TEXT, symbol TEXT, gpu TEXT, arch TEXT,
    registers NUMERIC, registers_basis TEXT NOT NULL,
    registers_low NUMERIC, registers_high NUMERIC,
    stack_bytes NUMERIC, stack_bytes_basis TEXT NOT NULL,
    stack_bytes_low NUMERIC, stack_bytes_high NUMERIC,
    spill_store_bytes NUMERIC, spill_store_bytes_basis TEXT NOT NULL,
    spill_store_bytes_low NUMERIC, spill_store_bytes_high NUMERIC,
    spill_load_bytes NUMERIC, spill_load_bytes_basis TEXT NOT NULL,
    spill_load_bytes_low NUMERIC, spill_load_bytes_high NUMERIC,
    static_shared_bytes NUMERIC, static_shared_bytes_basis TEXT NOT NULL,
    static_shared_bytes_low NUMERIC, static_shared_bytes_high NUMERIC,
    estimated_registers NUMERIC, estimated_stack_bytes NUMERIC,
    estimated_spill_store_bytes NUMERIC, measured_by TEXT,
    definition_id INTEGER NOT NULL
);
CREATE INDEX kernel_figures_by_definition ON kernel_figures (definition_id);
CREATE INDEX kernel_figures_by_name ON kernel_figures (name);

CREATE TABLE launch_figures (
    kernel_id INTEGER NOT NULL, launch INTEGER NOT NULL,
    grid TEXT NOT NULL, grid_blocks NUMERIC NOT NULL, grid_basis TEXT NOT NULL,
    block TEXT NOT NULL, block_threads INTEGER NOT NULL, block_basis TEXT NOT NULL,
    dynamic_shared_bytes NUMERIC, dynamic_shared_bytes_basis TEXT NOT NULL,
    dynamic_shared_bytes_low NUMERIC, dynamic_shared_bytes_high NUMERIC,
    blocks_per_sm NUMERIC, blocks_per_sm_basis TEXT NOT NULL,
    blocks_per_sm_low NUMERIC, blocks_per_sm_high NUMERIC,
    occupancy_pct NUMERIC, occupancy_pct_basis TEXT NOT NULL,
    occupancy_pct_low NUMERIC, occupancy_pct_high NUMERIC,
    global_load_requests NUMERIC, global_load_requests_basis TEXT NOT NULL,
    global_load_requests_low NUMERIC, global_load_requests_high NUMERIC,
    global_load_sectors NUMERIC, global_load_sectors_basis TEXT NOT NULL,
    global_load_sectors_low NUMERIC, global_load_sectors_high NUMERIC,
    global_store_requests NUMERIC, global_store_requests_basis TEXT NOT NULL,
    global_store_requests_low NUMERIC, global_store_requests_high NUMERIC,
    global_store_sectors NUMERIC, global_store_sectors_basis TEXT NOT NULL,
    global_store_sectors_low NUMERIC, global_store_sectors_high NUMERIC,
    shared_load_wavefronts NUMERIC, shared_load_wavefronts_basis TEXT NOT NULL,
    shared_load_wavefronts_low NUMERIC, shared_load_wavefronts_high NUMERIC,
    shared_store_wavefronts NUMERIC, shared_store_wavefronts_basis TEXT NOT NULL,
    shared_store_wavefronts_low NUMERIC, shared_store_wavefronts_high NUMERIC,
    dram_read_bytes NUMERIC, dram_read_bytes_basis TEXT NOT NULL,
    dram_read_bytes_low NUMERIC, dram_read_bytes_high NUMERIC,
    dram_write_bytes NUMERIC, dram_write_bytes_basis TEXT NOT NULL,
    dram_write_bytes_low NUMERIC, dram_write_bytes_high NUMERIC,
    flops_fp32 NUMERIC, flops_fp32_basis TEXT NOT NULL,
    flops_fp32_low NUMERIC, flops_fp32_high NUMERIC,
    flops_fp64 NUMERIC, flops_fp64_basis TEXT NOT NULL,
    flops_fp64_low NUMERIC, flops_fp64_high NUMERIC,
    duration_ns NUMERIC, duration_ns_basis TEXT NOT NULL,
    duration_ns_low NUMERIC, duration_ns_high NUMERIC,
    score NUMERIC, score_basis TEXT NOT NULL,
    score_low NUMERIC, score_high NUMERIC,
    sweep TEXT, bound_by TEXT,
    PRIMARY KEY (kernel_id, launch)
) WITHOUT ROWID;

-- The numbers that scoring reads, packed as `layout` says. They repeat what the record holds.
CREATE TABLE launch_work (
    kernel_id INTEGER NOT NULL, layout INTEGER NOT NULL, work BLOB NOT NULL
);
CREATE INDEX launch_work_by_kernel ON launch_work (kernel_id);

CREATE TABLE stored_findings (
    id INTEGER PRIMARY KEY,
    rule TEXT NOT NULL, severity TEXT NOT NULL, file TEXT, "column" INTEGER,
    kernel TEXT, gpu TEXT, message TEXT, fingerprint TEXT,
    record BLOB NOT NULL, record_bytes INTEGER NOT NULL
);

CREATE TABLE unit_findings (
    unit_id INTEGER NOT NULL, position INTEGER NOT NULL, finding_id INTEGER NOT NULL,
    line INTEGER, lines TEXT NOT NULL,
    PRIMARY KEY (unit_id, position)
) WITHOUT ROWID;
CREATE INDEX unit_findings_by_finding ON unit_findings (finding_id);

-- Deleting a run deletes whatever no other run shares.

CREATE TRIGGER run_deleted AFTER DELETE ON stored_runs BEGIN
    DELETE FROM run_units WHERE run_id = old.id;
END;

CREATE TRIGGER finding_released AFTER DELETE ON unit_findings
WHEN NOT EXISTS (SELECT 1 FROM unit_findings WHERE finding_id = old.finding_id) BEGIN
    DELETE FROM stored_findings WHERE id = old.finding_id;
END;

CREATE TRIGGER unit_released AFTER DELETE ON run_units
WHEN NOT EXISTS (SELECT 1 FROM run_units WHERE unit_id = old.unit_id) BEGIN
    DELETE FROM stored_units WHERE id = old.unit_id;
    DELETE FROM unit_findings WHERE unit_id = old.unit_id;
    DELETE FROM unit_skipped WHERE unit_id = old.unit_id;
    DELETE FROM unit_kernels WHERE unit_id = old.unit_id;
END;

CREATE TRIGGER kernel_released AFTER DELETE ON unit_kernels
WHEN NOT EXISTS (SELECT 1 FROM unit_kernels WHERE kernel_id = old.kernel_id) BEGIN
    DELETE FROM kernel_records WHERE kernel_id = old.kernel_id;
    DELETE FROM kernel_figures WHERE kernel_id = old.kernel_id;
    DELETE FROM launch_figures WHERE kernel_id = old.kernel_id;
    DELETE FROM launch_work WHERE kernel_id = old.kernel_id;
END;
