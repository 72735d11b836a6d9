SELECT
    name,
    kind,
    request ->> 'source' AS source,
    json_merge_patch(request, '{"function": null, "name": null, "source": null}')::VARCHAR AS arguments,
    time_zone,
    format_version,
    refreshed_at
FROM ($metas)
ORDER BY name ASC
