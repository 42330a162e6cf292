schema: expledger/v1
id: spirals-bold
title: Much larger steps
created_at: 2026-12-01T14:00:00Z
based_on: [spirals-tiny]
