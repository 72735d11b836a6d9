-- Does any file have quotes as text, and does any other use them to enclose a cell?
SELECT bool_or(as_text), bool_or(quoted AND NOT as_text)
FROM (
    SELECT bool_or(regexp_matches(line, $quote_as_text)) AS as_text, bool_or(regexp_matches(line, '(^|\t)"')) AS quoted
    FROM $lines
    GROUP BY filename
)
