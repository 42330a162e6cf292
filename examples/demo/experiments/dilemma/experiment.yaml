schema: expledger/v1
id: dilemma
title: Forgiveness in a noisy prisoner's dilemma
created_at: 2026-12-02T09:00:00Z
