delete from product;
delete from sale;
delete from shop_order;
delete from report;
delete from redlock_fence;
