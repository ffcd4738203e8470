#!/bin/sh
# Runs a GoogleTest program as four processes at once, for tests that spend their time waiting.
export GTEST_TOTAL_SHARDS=4
seq 0 $((GTEST_TOTAL_SHARDS - 1)) | xargs -P 0 -I SHARD_NUMBER env GTEST_SHARD_INDEX=SHARD_NUMBER "$@"
