"""A frame goes in, and the result comes out as either kind of frame."""

import pandas as pd
import polars as pl

import duckhui

columns = {"basket": "order_id", "item": "name", "utility": "qty * price"}

best = duckhui.mine(pd.read_csv("sales.csv"), top_k=3, min_length=2, **columns)
print(best.df())

scores = duckhui.score(pl.read_csv("sales.csv"), best, **columns)
print(scores.pl().select("itemset", "item_utilities", "lift"))
