name: SQL Server

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  behaviour:
    name: Behaviour suite on SQL Server ${{ matrix.version }}
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        version: ["2019", "2022"]
    services:
      mssql:
        image: mcr.microsoft.com/mssql/server:${{ matrix.version }}-latest
        env:
          ACCEPT_EULA: "Y"
          MSSQL_SA_PASSWORD: Throwaway-12345
        ports:
          - 127.0.0.1:1433:1433
        options: >-
          --health-cmd "/opt/mssql-tools18/bin/sqlcmd -C -b -U sa -P Throwaway-12345 -Q 'SELECT 1'"
          --health-interval 5s --health-retries 40
    env:
      LAZY_SQL_TEST_MSSQL_URL: mssql://sa:Throwaway-12345@127.0.0.1:1433
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable --no-self-update
      # The tests that need this server are the ignored ones. CREATE DATABASE locks `model`, so they take turns.
      - run: cargo test --locked --test behaviour mssql -- --ignored --test-threads 1
