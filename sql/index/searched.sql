SELECT _hui_search_index(
    $job,
    (
        SELECT list({item: item_id, position: position, frequency: frequency})
        FROM _hui_items, _hui_scopes
        WHERE NOT excluded AND twu_units >= min_units AND frequency >= min_count
    ),
    (SELECT list({size: basket_count, min_units: min_units, min_count: min_count}) FROM _hui_scopes),
    $required,
    (SELECT fingerprint FROM _hui_scale),
    $started
) AS answer
