create table product (sku varchar(40) primary key, stock int not null, cents int not null);
create table sale (
  id bigint generated always as identity primary key,
  sku varchar(40) not null,
  token bigint not null,
  sold_by varchar(40) not null);
create table shop_order (id bigint primary key, status varchar(10) not null);
create table report (written timestamp default current_timestamp, sales int not null);
