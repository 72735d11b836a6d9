-- Join itemsets of one length into longer candidates.
SELECT _hui_join($job, (SELECT list({scope: scope, items: items}) FROM $itemsets), $levels, $started) AS answer
