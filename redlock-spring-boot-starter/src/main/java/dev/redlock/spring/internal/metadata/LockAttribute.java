package dev.redlock.spring.internal.metadata;

import dev.redlock.NamedLock;
import dev.redlock.spring.DistributedLock;
import dev.redlock.spring.OnBusy;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.expression.EvaluationContext;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ClassUtils;

/** What one method's annotation asks for, parsed and checked once. Making it creates no bean. */
public final class LockAttribute {
    public final Method method;
    public final ResultKind result;
    public final String tag;
    public final String client;
    public final @Nullable Duration waitTime;
    public final boolean skipsWhenBusy;
    public final boolean interruptOnLoss;
    public final boolean fenced;
    public final boolean allowStaleReads;
    public final boolean guardTransactions;
    public final boolean woven;

    /** Whether it is {@code @Async}, and so has a thread of its own to wait on. */
    public final boolean runsOnAsyncThread;

    public final TransactionMetadata transaction;

    private final boolean fair;
    private final boolean shared;
    private final @Nullable Duration holdAtLeast;
    private final @Nullable Duration holdAtMost;
    private final @Nullable KeyExpression key;

    /** The whole key, or what stands before the expression's value. */
    private final String fixedPart;

    LockAttribute(Method method, Class<?> type, ConfigurableBeanFactory beans, EvaluationContext expressions) {
        this.method = method;
        List<LockAnnotations.Declaration> found = LockAnnotations.findDeclarations(method, type);
        refuseIf(
                found.size() > 1,
                "it has more than one lock annotation.",
                "Keep one. To take several keys, give it a list, as in key = \"{#from, #to}\".");
        DistributedLock lock = found.getFirst().annotation().synthesize();
        Method annotated = found.getFirst().method();

        result = ResultKind.of(method);
        woven = LockAnnotations.isWoven(method);
        runsOnAsyncThread = AnnotatedElementUtils.hasAnnotation(method, Async.class)
                || AnnotatedElementUtils.hasAnnotation(type, Async.class);
        transaction = TransactionMetadata.of(method, type);
        skipsWhenBusy = lock.onBusy() == OnBusy.SKIP;
        interruptOnLoss = lock.interruptOnLoss();
        fenced = lock.fenced();
        allowStaleReads = lock.allowStaleReads();
        guardTransactions = lock.guardTransactions();
        fair = lock.fair();
        shared = lock.shared();
        client = resolvePlaceholders("client", lock.client(), beans);
        waitTime = parseDuration("waitTime", lock.waitTime(), beans);
        holdAtLeast = parseDuration("holdAtLeast", lock.holdAtLeast(), beans);
        holdAtMost = parseDuration("holdAtMost", lock.holdAtMost(), beans);

        String name = resolvePlaceholders("name", lock.name(), beans);
        String keyText = resolvePlaceholders("key", lock.key(), beans);
        refuseIf(
                name.contains("#{") || name.startsWith("#"),
                "name is plain text, but \"" + name + "\" looks like an expression.",
                "Move the expression to key.");
        tag = name.isEmpty() ? ClassUtils.getShortName(annotated.getDeclaringClass()) + "." + method.getName() : name;
        if (keyText.isEmpty()) {
            key = null;
            fixedPart = name.isEmpty() ? ClassUtils.getQualifiedMethodName(annotated) : name;
        } else {
            key = new KeyExpression(keyText, method, annotated, beans, expressions);
            fixedPart = name.isEmpty() ? "" : name + ":";
        }
        refuseContradictions();
    }

    public List<String> evaluateKeys(@Nullable Object[] arguments) {
        return key == null ? List.of(fixedPart) : key.evaluateKeys(fixedPart, arguments);
    }

    /** Keys of the same shape as a call's, to ask the store whether it offers this kind of lock. */
    public List<String> getSampleKeys() {
        if (key == null) {
            return List.of(fixedPart);
        }
        return key.isMultiKey() ? List.of(fixedPart + 1, fixedPart + 2) : List.of(fixedPart + 1);
    }

    public NamedLock withOptions(NamedLock plain) {
        NamedLock lock = (fair ? plain.fair() : plain).releaseInBackground();
        lock = shared ? lock.shared() : lock;
        lock = holdAtLeast == null || holdAtLeast.isZero() ? lock : lock.holdAtLeast(holdAtLeast);
        return holdAtMost == null ? lock : lock.holdAtMost(holdAtMost);
    }

    /**
     * Whether this method's lock already gives the callee all that its own would.
     *
     * @param passedOn maps each of the callee's parameters to the one of this method that is passed for it, or to -1
     */
    public boolean covers(LockAttribute callee, IntUnaryOperator passedOn) {
        return getLockIdentity(IntUnaryOperator.identity()).equals(callee.getLockIdentity(passedOn))
                && isAsStrongAs(callee)
                && (fenced || !callee.fenced)
                && (callee.result == ResultKind.VALUE || result != ResultKind.VALUE);
    }

    public boolean isAsStrongAs(LockAttribute other) {
        return (other.shared || !shared) && (other.holdAtLeast == null || other.holdAtLeast.equals(holdAtLeast));
    }

    private List<String> getLockIdentity(IntUnaryOperator numbering) {
        return List.of(client, fixedPart, key == null ? "" : key.renumberParameters(numbering));
    }

    private void refuseContradictions() {
        Class<?> returned = method.getReturnType();
        refuseIf(
                skipsWhenBusy && returned.isPrimitive() && returned != void.class,
                "onBusy = SKIP has no " + returned + " to return for a skipped call.",
                "Return void, Optional or a wrapper type, or catch LockBusyException instead.");
        refuseIf(
                holdAtMost != null && holdAtMost.isZero(),
                "holdAtMost is zero, so every lease would be lost at once.",
                "Set it above the method's longest run, or leave it out.");
        refuseIf(
                holdAtLeast != null && holdAtMost != null && holdAtLeast.compareTo(holdAtMost) > 0,
                "holdAtLeast is longer than holdAtMost.",
                "Shorten holdAtLeast or lengthen holdAtMost.");
        refuseIf(fenced && shared, "a shared lock has no fencing token.", "Remove either fenced or shared.");
        refuseIf(
                fenced && result != ResultKind.VALUE && !(result == ResultKind.FUTURE && runsOnAsyncThread),
                "fenced needs a JDBC transaction, which cannot follow an asynchronous result to other threads.",
                "Make the method synchronous, or call JdbcFence.check in the transaction that writes.");
        refuseIf(
                fenced && !transaction.mayWrite(),
                "fenced needs a transaction that can write, and its @Transactional rules that out.",
                "Remove fenced, or make the transaction an ordinary read-write one.");
    }

    private String resolvePlaceholders(String attribute, String text, ConfigurableBeanFactory beans) {
        String resolved;
        try {
            resolved = String.valueOf(beans.resolveEmbeddedValue(text));
        } catch (IllegalArgumentException e) {
            resolved = text;
        }
        // Without a placeholder configurer, Spring leaves an unknown placeholder as it is.
        refuseIf(
                resolved.contains("${"),
                attribute + " \"" + text + "\" has a placeholder that cannot be resolved.",
                "Set that property, or give a default, as in ${property:default}.");
        return resolved.strip();
    }

    private @Nullable Duration parseDuration(String attribute, String text, ConfigurableBeanFactory beans) {
        String resolved = resolvePlaceholders(attribute, text, beans);
        if (resolved.isEmpty()) {
            return null;
        }
        String fix = "Write it like 500ms, 3s, 2m, 1h or PT1M30S.";
        try {
            Duration duration = DurationStyle.detectAndParse(resolved);
            refuseIf(duration.isNegative(), attribute + " \"" + resolved + "\" is negative.", fix);
            return duration;
        } catch (IllegalArgumentException e) {
            throw new LockMisuseException(method, attribute + " \"" + resolved + "\" is not a duration.", fix, e);
        }
    }

    private void refuseIf(boolean wrong, String problem, String fix) {
        if (wrong) {
            throw new LockMisuseException(method, problem, fix);
        }
    }
}
