insert into product values ('coffee', 100, 900), ('tea', 100, 400), ('cocoa', 100, 600);
insert into shop_order values (1, 'OPEN'), (2, 'OPEN'), (3, 'OPEN');
