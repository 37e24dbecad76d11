// Each class calls a locked method on `this`, through different generated code.
package bypass

import dev.redlock.spring.DistributedLock
import java.util.concurrent.CompletableFuture
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.flow.map
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext

open class Orders {
    @DistributedLock(name = "order", key = "#id")
    open fun pay(id: Long, note: String = "") {}
}

open class Direct : Orders() {
    open fun call() = pay(7, "")
}

open class DefaultArgument : Orders() {
    open fun call() = pay(7)
}

open class DefaultValue : Orders() {
    open fun call() = prepare()

    open fun prepare(result: Unit = pay(7, "")) {}
}

open class SamLambda : Orders() {
    open fun call() = CompletableFuture.runAsync { pay(7, "") }
}

open class NestedLambda : Orders() {
    open fun call() = { { pay(7) } }
}

open class LazyProperty : Orders() {
    val result by lazy { pay(7, "") }
}

open class LocalFunction : Orders() {
    open fun call() {
        fun payFirst() = pay(7, "")
        payFirst()
    }
}

open class BoundReference : Orders() {
    open fun call(): (Long, String) -> Unit = ::pay
}

open class AdaptedReference : Orders() {
    open fun call(): (Long) -> Unit = this::pay
}

open class SamReference : Orders() {
    open fun call() = java.util.function.LongConsumer(::pay)
}

open class ObjectExpression : Orders() {
    open fun call() = object : Runnable {
        override fun run() = pay(7, "")
    }
}

open class InnerClass : Orders() {
    open fun call() = Inner()

    inner class Inner {
        fun run() = { pay(7, "") }
    }
}

open class ProtectedAccessor {
    open fun call() = object : Runnable {
        override fun run() = pay()
    }

    @DistributedLock
    protected open fun pay() {}
}

open class SuperAccessor : Orders() {
    open fun call() = object : Runnable {
        override fun run() = super@SuperAccessor.pay(7, "")
    }
}

open class CapturedVariable : Orders() {
    open fun call(): () -> Unit {
        var orders: Orders? = null
        val task: () -> Unit = { orders?.pay(7, "") }
        orders = this
        return task
    }
}

open class SuspendLambda : Orders() {
    open suspend fun call() = withContext(Dispatchers.IO) { pay(7, "") }
}

open class NestedCoroutine : Orders() {
    open fun call() = runBlocking { launch { delay(1); pay(7) } }
}

open class AfterSuspension : Orders() {
    open suspend fun call() {
        delay(1)
        pay(7, "")
    }
}

open class SuspensionInArgument : Orders() {
    open suspend fun call() = pay(withContext(Dispatchers.IO) { 7L }, "")
}

open class FlowOperator : Orders() {
    open fun call() = flow { emit(7L) }.map { pay(it, "") }
}

open class ScopeFunction : Orders() {
    open fun call() = let { orders -> with(orders) { listOf(7L).forEach { pay(it, "") } } }
}

inline fun createTask(crossinline body: () -> Unit) = object : Runnable {
    override fun run() = body()
}

open class Crossinline : Orders() {
    open fun call() = createTask { pay(7, "") }
}

fun Orders.payFirst() = pay(1, "")

open class Extension : Orders() {
    open fun call() = payFirst()
}

fun <T> T.runLater(body: T.() -> Unit) = body()

open class ReceiverLambda : Orders() {
    open fun call() = runLater { pay(7, "") }
}

open class CompanionFunction : Orders() {
    open fun call() = payFor(this)

    companion object {
        private fun payFor(orders: Orders) = orders.pay(7, "")
    }
}

open class InitBlock : Orders() {
    init {
        pay(7, "")
    }
}

interface Payments {
    fun pay(id: Long)

    fun payAll() = pay(7)
}

open class InterfaceBody : Payments {
    @DistributedLock
    override fun pay(id: Long) {}
}

open class DefaultKeyUnderSameLock {
    @DistributedLock(name = "order", key = "#id")
    open fun call(id: Long) = pay()

    @DistributedLock(name = "order", key = "#id")
    open fun pay(id: Long = 1) {}
}

@JvmInline
value class OrderId(val value: Long)

open class MangledName {
    open fun call() = CompletableFuture.runAsync { pay(OrderId(7)) }

    @DistributedLock(key = "#id")
    open fun pay(id: OrderId) {}
}
