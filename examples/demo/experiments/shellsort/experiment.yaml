schema: expledger/v1
id: shellsort
title: Shellsort with halving gaps
created_at: 2026-12-02T09:00:00Z
