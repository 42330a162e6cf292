schema: expledger/v1
id: spirals-tiny
title: Tell two spirals apart
created_at: 2026-12-01T09:00:00Z
