# Set REDLOCK_NODES to your Redis servers, or REDLOCK_STORE=memory for a single local instance.
# The first start on new Redis servers waits one lease, while the rest of the application starts.
redlock:
  lease: 10s
  wait-time: 3s

shop:
  instance: local
  report-cron: "0 0 3 * * *"

server:
  address: 127.0.0.1

spring:
  application:
    name: shop
  sql:
    init:
      schema-locations: classpath:schema.sql, classpath:dev/redlock/spring/jdbc/fence-schema-v1.sql

management:
  endpoints:
    web:
      exposure:
        include: health, metrics, prometheus, redlock
  endpoint:
    health:
      show-details: always
