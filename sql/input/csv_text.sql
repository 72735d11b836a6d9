-- A cell without what no one sees: spaces around it, kinds of space or line end, Unicode forms.
nullif(
    CASE
        WHEN regexp_full_match($column, '[!-~]([ -~]*[!-~])?') THEN $column
        ELSE trim(regexp_replace(regexp_replace(nfc_normalize($column), '\pZ', ' ', 'g'), '\r\n?', chr(10), 'g'), ' ' || chr(9))
    END,
    ''
)
