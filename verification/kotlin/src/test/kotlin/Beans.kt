package beans

import dev.redlock.LockClient
import dev.redlock.spring.DistributedLock
import java.util.Date
import java.util.concurrent.CompletableFuture
import java.util.function.Supplier
import kotlinx.coroutines.delay
import kotlinx.coroutines.runBlocking
import org.springframework.beans.factory.annotation.Autowired
import org.springframework.context.annotation.Lazy

private lateinit var client: LockClient

fun getHeldKeys(): List<String> = client.inspector().localLocks(10).filter { it.leases() > 0 }.flatMap { it.keys() }

@JvmInline
value class OrderId(val value: Long)

@JvmInline
value class Reference(val id: OrderId)

@JvmInline
value class OrderIds(val values: List<OrderId>)

data class Order(val id: OrderId, val parent: OrderId?)

/** Returns the keys of one order, passed in each representation of a value class. */
open class ValueClassKeys(locks: LockClient) : Supplier<List<List<String>>> {
    @Autowired @Lazy private lateinit var self: ValueClassKeys

    init {
        client = locks
    }

    override fun get(): List<List<String>> {
        val id = OrderId(7)
        return listOf(
            self.lockUnboxed(id),
            self.lockNullable(id),
            self.lockList(listOf(id)),
            self.lockAny(Reference(id)),
            self.lockAny(OrderIds(listOf(id))),
            self.lockConcatenation(id),
            self.lockProperties(Order(id, id)),
        )
    }

    @DistributedLock(key = "#id")
    open fun lockUnboxed(id: OrderId) = getHeldKeys()

    @DistributedLock(key = "#id")
    open fun lockNullable(id: OrderId?) = getHeldKeys()

    @DistributedLock(key = "#ids")
    open fun lockList(ids: List<OrderId>) = getHeldKeys()

    @DistributedLock(key = "#id")
    open fun lockAny(id: Any) = getHeldKeys()

    @DistributedLock(key = "'' + #id")
    open fun lockConcatenation(id: OrderId?) = getHeldKeys()

    @DistributedLock(key = "{#order.id, #order.parent}")
    open fun lockProperties(order: Order) = getHeldKeys()
}

interface Refunds {
    @DistributedLock(name = "order", key = "#id")
    fun refund(id: Long) = getHeldKeys()
}

/** Returns the keys that were held in calls that go through the proxy, or that the caller's lock covers. */
open class SafeCalls(locks: LockClient) : Supplier<List<List<String>>>, Refunds {
    @Autowired @Lazy private lateinit var self: SafeCalls

    init {
        client = locks
    }

    override fun get(): List<List<String>> {
        val reference: (Long) -> List<String> = self::pay
        val unlockedReference = this::describe
        return listOf(
            self.pay(7),
            reference(unlockedReference().toLong()),
            CompletableFuture.supplyAsync { self.pay(7) }.join(),
            runBlocking { payAfterSuspension() },
            self.payUnderSameLock(7),
            self.refund(7),
        )
    }

    private fun describe() = "7"

    private suspend fun payAfterSuspension(): List<String> {
        val proxy = self
        delay(1)
        return proxy.pay(describe().toLong())
    }

    @DistributedLock(name = "order", key = "#orderId")
    open fun payUnderSameLock(orderId: Long) = pay(orderId)

    @DistributedLock(name = "order", key = "#id")
    open fun pay(id: Long, note: String = "") = getHeldKeys()
}

open class SuspendFunction {
    @DistributedLock
    open suspend fun pay() {}
}

data class Booking(val room: String, val day: Date)

open class DateInDataClass {
    @DistributedLock(key = "#booking")
    open fun pay(booking: Booking) {}
}

open class MisspeltProperty {
    @DistributedLock(key = "#order.idd")
    open fun pay(order: Order) {}
}
