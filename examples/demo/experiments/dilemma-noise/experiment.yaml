schema: expledger/v1
id: dilemma-noise
title: How much noise can trust bear?
created_at: 2026-12-02T15:00:00Z
based_on: [dilemma]
tags: [sweep, self-play]
