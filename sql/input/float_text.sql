printf('%.*f', least(greatest(14 - floor(log10(abs(utility))), 0), 300)::INTEGER, utility)
