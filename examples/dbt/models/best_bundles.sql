-- A table, because a view of hui_mine could only be read where duckhui is loaded.
{{ config(materialized='table') }}

FROM hui_mine('{{ ref("sales") }}', top_k := 10, min_length := 2)
