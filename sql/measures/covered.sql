-- Bond needs the baskets with any member. Sets of them are for compiled code.
SELECT _hui_cover(
    (SELECT list({basket: basket_id, posting: posting}) FROM _hui_cells JOIN _hui_postings USING (part, item_id)),
    (SELECT list({set_id: set_id, part: part, postings: postings}) FROM _hui_member_facts WHERE postings IS NOT NULL)
) AS answer
