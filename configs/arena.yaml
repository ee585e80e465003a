# A ranking from head-to-head results. Three bots beat each other in a cycle, which no single
# scale of strength can express. A copy of rush splits its share, and moves nobody's rating.
command: solve
title: Five bots
players: [home, away]
matches:           # or a file with these columns
  - {home: rush, away: boom, winner: rush}
  - {home: boom, away: turtle, winner: boom}
  - {home: turtle, away: rush, winner: turtle}
  - {home: rush copy, away: boom, winner: home}
  - {home: rush copy, away: turtle, winner: away}
  - {home: rush copy, away: rush, winner: tie}
  - {home: idle, away: rush, winner: away}
  - {home: idle, away: rush copy, winner: away}
  - {home: idle, away: boom, winner: away}
  - {home: idle, away: turtle, winner: draw}
expect:
  - abs(row_strategy.rush - 1/6) < 1e-9 and abs(row_strategy.boom - 1/3) < 1e-9
  - ratings.turtle == 0 and abs(ratings.idle + 2/3) < 1e-9
