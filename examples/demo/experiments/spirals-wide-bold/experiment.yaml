schema: expledger/v1
id: spirals-wide-bold
title: Wider, with larger steps
created_at: 2026-12-01T17:00:00Z
based_on: [spirals, spirals-bold]
