# SPDX-License-Identifier: GPL-2.0-only

PACKAGES_check += clickhouse-server clickhouse-client jq
