"""What is mined together: all the baskets, or each group or window of them."""
