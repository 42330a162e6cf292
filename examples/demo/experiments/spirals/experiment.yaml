schema: expledger/v1
id: spirals
title: A wider hidden layer
created_at: 2026-12-01T11:00:00Z
based_on: [spirals-tiny]
