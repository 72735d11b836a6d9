CASE
    -- A double holds 15 digits for certain. Longer numbers are scaled as text.
    WHEN abs(utility::DOUBLE) * factor < 1e15 THEN round(utility::DOUBLE * factor)::BIGINT
    ELSE (split_part($text, '.', 1) || rpad(split_part($text, '.', 2), decimals, '0'))::BIGINT
END
