package nyx.shim.target;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import nyx.shim.base.Frames;
import nyx.shim.base.Recorder;

/** An object for a parameter whose type is an interface. It does nothing and answers harmlessly. */
final class StandIn implements InvocationHandler {
    /** Saying yes to these would keep a loop going or turn a call away. */
    private static final List<String> DENIED =
            List.of("next", "hasNext", "hasMore", "getMore", "isClosed", "isEmpty", "wasNull");

    private final Values values;

    private StandIn(Values values) {
        this.values = values;
    }

    static Object of(Class<?> type, Values values) {
        if (type.getName().equals("java.sql.Connection")) {
            Recorder.limitation("A Connection that reaches no database was passed in, so statements"
                    + " were judged with standard quoting and returned no rows. To use a real one,"
                    + " write a \"call\".");
        }
        InvocationHandler handler = new StandIn(values);
        if (type.getName().endsWith(".servlet.http.HttpServletResponse")) {
            handler = new ResponseStandIn(handler);
        }
        return Proxy.newProxyInstance(ClassLoader.getSystemClassLoader(), new Class<?>[] {type}, handler);
    }

    @Override
    public Object invoke(Object self, Method method, Object[] args) throws Throwable {
        String name = method.getName();
        if (method.getDeclaringClass() == Object.class) {
            return switch (name) {
                case "equals" -> self == args[0];
                case "hashCode" -> System.identityHashCode(self);
                default -> "1";
            };
        } else if (method.isDefault() && !Frames.isJdk(method.getDeclaringClass())) {
            return MethodHandles.privateLookupIn(method.getDeclaringClass(), MethodHandles.lookup())
                    .unreflectSpecial(method, method.getDeclaringClass())
                    .bindTo(self).invokeWithArguments(args == null ? new Object[0] : args);
        }
        Swallowed.note(method, args);
        if (method.getReturnType() == boolean.class) {
            return !Frames.startsWithAny(name, DENIED);
        }
        return values.make(method.getGenericReturnType(), "");
    }
}
