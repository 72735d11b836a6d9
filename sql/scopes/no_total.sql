error(concat('[HUI-DATA] min_share needs a net total above zero, but it is ', $total, ': use min_utility or top_k.'))
