schema: expledger/v1
id: spirals-slow
title: Watch a network learn
created_at: 2026-12-01T08:00:00Z
