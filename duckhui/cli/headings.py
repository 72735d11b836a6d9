"""What the columns of a sales export are called, in lower case and without spaces or signs."""

import re
from typing import Any

_ID = "(id|no|nr|num|number|code|key|ref|reference)"
_GOODS = "(product|item|article|goods|lineitem)"
_SALE = "(order|invoice|transaction|trans|txn|receipt|basket|cart|ticket|bill|check|purchase)"

BASKET = f"{_SALE}{_ID}?|(sale|salesorder){_ID}|tid"
STORE = f"(store|shop|branch|outlet|till|register)({_ID}|name)?"
PLACE = f"{STORE}|(location|site)({_ID}|name)?"  # Those two may be the shelf of a line.
ITEM_ID = f"({_GOODS}|stock|sku){_ID}|sku|upc|ean|gtin|plu|barcode"
ITEM = f"{_GOODS}s?"
ITEM_NAME = f"{_GOODS}(name|title|description|desc)|description"
REVENUE = (
    "(net|gross|total)?(sales?|revenue)(amount|value)?|turnover|"
    "(line|item|lineitem)(total|amount|revenue)|(total|extended)price"
)
QUANTITY = (
    "(order|line|lineitem|item)?(quantity|qty)(ordered|sold|purchased)?|(units|pieces|pcs)(sold)?"
)
PRICE = "(unit|item|product|lineitem|selling|sales?)?price(each|perunit)?"
VAGUE_AMOUNT = "(net|total)?(amount|amt)|total|value"
PROFIT = "(net|gross)?profit"
DAY = f"({_SALE}|sales?)?(date|day)"
CLOCK = f"({_SALE}|sales?)?time"
MOMENT = f"({_SALE}|sales?)?(datetime|timestamp)|(created|sold|ordered|purchased)(at|on)|ts"
NO_AMOUNT = f"year|quarter|month|week|weekday|hour|age|zip|{DAY}|{CLOCK}|{MOMENT}|{PLACE}|{BASKET}"

# Exports whose names would mislead, each known by some of its columns.
EXPORTS: dict[tuple[str, ...], dict[str, Any]] = {
    # Shopify. Its SKUs are often blank, and its totals are those of whole orders.
    ("Name", "Lineitem name", "Lineitem quantity", "Lineitem price"): {
        "basket": "Name",
        "item": "Lineitem name",
        "utility": '"Lineitem quantity" * "Lineitem price"',
    },
    # Square
    ("Transaction ID", "Item", "Price Point Name", "Net Sales"): {
        "basket": "Transaction ID",
        "item": "Item",
        "utility": "Net Sales",
    },
    # Amazon's two order reports, whose price is that of the whole line.
    ("order-id", "sku", "quantity-purchased", "item-price"): {"utility": "item-price"},
    ("amazon-order-id", "sku", "quantity", "item-price"): {
        "basket": "amazon-order-id",
        "utility": "item-price",
    },
    # Etsy, where a transaction is one line.
    ("Order ID", "Transaction ID", "Listing ID", "Item Name", "Item Total"): {
        "basket": "Order ID",
        "item": "Listing ID",
        "label": "Item Name",
        "utility": "Item Total",
    },
}


def called(pattern: str, columns: list[str]) -> list[str]:
    """A unit in brackets, as in `Price (EUR)`, is no part of a name."""
    plain = (re.sub(r"\(.*\)|[\W_]", "", name.casefold()) for name in columns)
    return [name for name, own in zip(columns, plain, strict=True) if re.fullmatch(pattern, own)]
