<web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="5.0">
  <listener><listener-class>shop.Shop$Start</listener-class></listener>
  <servlet>
    <servlet-name>notes</servlet-name>
    <servlet-class>shop.Shop$Notes</servlet-class>
    <init-param><param-name>folder</param-name><param-value>notes</param-value></init-param>
  </servlet>
  <servlet-mapping><servlet-name>notes</servlet-name><url-pattern>/notes</url-pattern></servlet-mapping>
</web-app>
