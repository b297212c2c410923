package nyx.shim.target;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;

/** A map of options, which has an answer for keys that nobody could know in advance. */
@SuppressWarnings("serial")
final class AnyKey extends LinkedHashMap<Object, Object> {
    /** Gives the value of a key that is not in the map, or null. */
    private final UnaryOperator<Object> answer;

    AnyKey(UnaryOperator<Object> answer) {
        this.answer = answer;
    }

    /** {@code map} as one of the types that {@link Shapes#isMap} accepts. */
    static Object as(Class<?> type, Map<Object, Object> map) {
        if (type == Properties.class) {
            Properties properties = new Properties() {
                @Override
                public String getProperty(String key) {
                    String set = super.getProperty(key);
                    return set == null && map.get(key) instanceof String text ? text : set;
                }
            };
            properties.putAll(map);
            return properties;
        }
        return type.isInstance(map) ? map
                : type.isAssignableFrom(TreeMap.class) ? new TreeMap<>(map) : new ConcurrentHashMap<>(map);
    }

    @Override
    public Object get(Object key) {
        return getOrDefault(key, null);
    }

    @Override
    public Object getOrDefault(Object key, Object otherwise) {
        Object made = answer.apply(key);
        return super.getOrDefault(key, made != null ? made : otherwise);
    }

    @Override
    public boolean containsKey(Object key) {
        return answer.apply(key) != null || super.containsKey(key);
    }
}
